"""What is raised, and what is warned of."""


class Error(Exception):
    """A mistake in a shader, a mesh, a file or a setting, in the words of the `rumple` command."""

    file: str | None
    """The file that it is about."""
    line: int | None
    """From 1, in a shader, a header, a shot or a RIB scene."""
    column: int | None
    setting: str | None
    """The keyword that does not exist, or whose value cannot be read."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        setting: str | None = None,
    ) -> None:
        super().__init__(message)
        self.file, self.line, self.column, self.setting = file, line, column, setting


class ShaderError(Error):
    """A shader or a RIB scene does not compile, or stopped as it ran. The command's exit status would be 1."""


class RunWarning(UserWarning):
    """Something that the command would warn of."""


# Tracebacks then show the names that users write.
Error.__module__ = ShaderError.__module__ = RunWarning.__module__ = "rumple"
