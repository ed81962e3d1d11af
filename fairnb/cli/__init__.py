"""The `fairnb` command: arguments in, messages out.

Each command imports what it needs, so that `--help` answers at once.
"""

import io
import sys
from typing import Any

import click

from fairnb.cli import audit, book, grade, handouts, init


def _refuse_repeated_options(command: click.Command, args: list[str]) -> None:
    """Click would keep the last value, and say nothing."""
    context = click.Context(command, resilient_parsing=True)
    *_, given = command.make_parser(context).parse_args(list(args))
    for option in given:
        if not isinstance(option, click.Option) or option.is_flag:
            continue
        if not option.multiple and given.count(option) > 1:
            raise click.UsageError(
                f"{option.opts[-1]} takes one value, and is given "
                f"{given.count(option)} times. Keep one."
            )


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            _refuse_repeated_options(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Piped output on Windows has no "−", nor every group's name.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            # Without its context, click prints the cause and no usage text.
            raise click.UsageError(error.format_message()) from None
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        audit.audit,
        init.init,
        book.build,
        book.run,
        book.check,
        book.sync,
        handouts.handouts,
        grade.grade,
    ],
)
@click.version_option(package_name="fairnb")
def main() -> None:
    """Build and rerun the book on fairness that checks itself."""
