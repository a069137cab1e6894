"""The `caviar` command."""


def main() -> None:
    # Imported here, because run.py uses this package before anything is installed.
    from caviar_app.cli.commands import run

    run()
