"""What NeMo Gym starts. It looks for servers in a folder of this name, at the root of a checkout."""

from nemo_gym.server_utils import is_nemo_gym_fastapi_entrypoint

from gaugeblock.trainers.nemo_gym import GaugeblockServer

if __name__ == "__main__" or is_nemo_gym_fastapi_entrypoint(__file__):
    app = GaugeblockServer.run_webserver()
