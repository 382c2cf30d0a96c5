"""The `gaugeblock` command."""

import sys

from gaugeblock_service import INSTALL_HINT


def main() -> None:
    try:
        from gaugeblock_service.cli.app import app
    except ModuleNotFoundError as error:
        sys.exit(f"gaugeblock: {error}: {INSTALL_HINT}")
    app(prog_name="gaugeblock")


if __name__ == "__main__":
    main()
