import os
import tempfile
from pathlib import Path

import pytest

from tests.support.processes import Server
from tests.support.sampling import full_only
from tests.support.users import NOBODY, become_nobody

TOKEN = "token-canary-5b1f0c7e"
# Little enough memory to be filled well within the time.
SETTINGS = "exec_timeout = 2\nmeasure_timeout = 2\nmem_mb = 512\nslots = 2\n"


@pytest.fixture(scope="session", params=[full_only("root"), "ordinary user"])
def jailer(request):
    """A service with secrets to steal. Its user owns the canaries, so that only the jail protects them."""
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("the tests are not running as root")
    options = {"preexec_fn": become_nobody} if is_root and request.param != "root" else {}
    uid = NOBODY if options else os.geteuid()
    with tempfile.TemporaryDirectory(prefix="test-canaries-") as name:
        canaries = Path(name)
        (canaries / "service.toml").write_text(SETTINGS)
        (canaries / "canary").write_text("untouched")
        for path in (canaries, *canaries.iterdir()):
            os.chown(path, uid, -1)
        with Server(
            env={"GAUGEBLOCK_TOKENS": TOKEN}, options=options, config=canaries / "service.toml"
        ) as server:
            (server.cwd / ".env").write_text(TOKEN)
            server.http.headers["authorization"] = f"Bearer {TOKEN}"
            server.canaries, server.token, server.uid, server.options = canaries, TOKEN, uid, options
            yield server.wait_for()
