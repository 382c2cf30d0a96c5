"""slime's flags, data source, rollout and training data. Takes the flags of `train.py`."""

import argparse
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripted import Replies, report, without

without("sglang", "sglang.srt.constants", "sglang.srt.server_args", "sglang.srt.utils")

from slime.ray.rollout import RolloutManager  # noqa: E402
from slime.rollout.base_types import call_rollout_fn  # noqa: E402
from slime.utils.arguments import _pre_parse_mode, get_slime_extra_args_provider, slime_validate_args  # noqa: E402
from slime.utils.http_utils import init_http_client  # noqa: E402
from slime.utils.misc import load_function  # noqa: E402
from slime.utils.processing_utils import load_tokenizer  # noqa: E402


class Router(BaseHTTPRequestHandler):
    """The little of SGLang's router that a rollout calls."""

    def do_GET(self):
        self.answer({"workers": []})

    def do_POST(self):
        tokens = replies.tokens(json.loads(self.rfile.read(int(self.headers["content-length"])))["input_ids"])
        about = {"finish_reason": {"type": "stop"}, "output_token_logprobs": [[0.0, each] for each in tokens]}
        self.answer({"text": replies.tokenizer.decode(tokens), "meta_info": about})

    def answer(self, document):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 256
router = ThreadingHTTPServer(("127.0.0.1", 0), Router)
threading.Thread(target=router.serve_forever, daemon=True).start()

parser = get_slime_extra_args_provider()(argparse.ArgumentParser())
# What the parsers of Megatron and SGLang would add.
parser.set_defaults(
    sglang_router_ip="127.0.0.1",
    sglang_router_port=router.server_port,
    sglang_server_concurrency=8,
    sglang_dp_size=1,
)
args = parser.parse_args(namespace=_pre_parse_mode())
slime_validate_args(args)
replies = Replies(load_tokenizer(args.hf_checkpoint))
init_http_client(args)

# Its constructor starts GPU servers.
manager = object.__new__(RolloutManager.__ray_metadata__.modified_class)
manager.args, manager.data_source = args, load_function(args.data_source_path)(args)
manager.generate_rollout = load_function(args.rollout_function_path)
manager.custom_reward_post_process_func = manager.custom_convert_samples_to_train_data_func = None

samples, _ = manager._get_rollout_data(0)
training = manager._convert_samples_to_train_data(samples)
evaluation = {}
if args.eval_datasets:
    evaluation = call_rollout_fn(manager.generate_rollout, args, 0, manager.data_source, evaluation=True).data
rows = zip(samples, training["raw_reward"], training["rewards"], training["loss_masks"], strict=True)
report(
    {
        "samples": [
            {
                "label": sample.label,
                "reply": sample.response,
                "reward": reward,
                "metrics": sample.reward,
                "advantage": advantage,
                "trained": any(mask),
            }
            for sample, reward, advantage, mask in rows
        ],
        "evaluation": {name: each["rewards"] for name, each in evaluation.items()},
    }
)
