"""The Slurm script, and a trainer for it that scores one answer and then waits for a file named finish."""

import sys
from pathlib import Path

from tests.deploy.manifests import DEPLOY
from tests.support.samples import cad

SCRIPT = DEPLOY / "train.sbatch"
SERVICE = {"SCORING_COMMAND": str(Path(sys.executable).with_name("gaugeblock")), "GAUGEBLOCK_SLOTS": "1"}
SCORED = {"event": "scored", "reward": 1, "without_a_token": 401}

_TRAINER = f"""
import json, os, sys, time
import httpx
from gaugeblock import Client

reward = Client().score({cad()!r}).reward
status = httpx.get(os.environ["GAUGEBLOCK_URL"] + "/info", trust_env=False, timeout=60).status_code
os.write(1, json.dumps(dict(event="scored", reward=reward, without_a_token=status)).encode() + b"\\n")
while not os.path.exists("finish"):
    time.sleep(0.05)
sys.exit(int(sys.argv[1]))
"""


def trainer(status=0):
    return [sys.executable, "-c", _TRAINER, str(status)]
