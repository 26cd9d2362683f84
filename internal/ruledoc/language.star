"""What help says of the functions that are written in Go. Nothing calls these."""

# buildifier: disable=unused-variable
def defaults(rule, match = "**", **attributes):
    """Sets attributes for the files that match, in this package and those below.

    An attribute comes from the first of: the target, the nearest `defaults`, the hint of
    whatever refers to the file, the config, the platform and the rule.

    ```
    defaults(texture, match = ["ui/**"], usage = "ui")
    ```

    See docs/language.md#defaults.

    Args:
      rule: The rule whose attributes these are.
      match: Glob patterns, from the package's folder.
      **attributes: Any of the rule's but `name`, `visibility`, `asset_name`, its sources and its outputs.
    """

# buildifier: disable=unused-variable
def glob(include, exclude = [], exclude_directories = True, allow_empty = False):
    """Lists the package's files that match, sorted.

    It knows `*`, `**`, `?`, `[a-z]` and `{png,jpg}`. It skips dot files, `.meta` files, `ASSETS`,
    the settings files, `abuild-out` and other packages.

    ```
    pak(name = "sounds", assets = glob(["sounds/**/*.wav"], exclude = ["**/old/**"]))
    ```

    Args:
      include: Patterns, from the package's folder.
      exclude: Patterns for the files to leave out.
      exclude_directories: False lists the folders that match too.
      allow_empty: Whether a pattern may match nothing.
    """

# buildifier: disable=unused-variable
def importer(extensions, rule, by_defaults = False):
    """Has a rule cook the files with these extensions that have no target.

    It stands in a `.star` file that `importers` in `abuild.toml` names.

    See docs/writing-rules.md#importers.

    Args:
      extensions: Such as `[".dlg"]`. They match in any case, and the longest wins.
      rule: One that takes the file as its `src`.
      by_defaults: Whether it takes only the files that a `defaults` of the rule matches by more than `**`.
    """

# buildifier: disable=unused-variable
def package(default_visibility = None):
    """Sets what holds for all of a package's targets. It comes before them.

    ```
    package(default_visibility = ["//levels:__subpackages__"])
    ```

    Args:
      default_visibility: The `visibility` of each target that sets none.
    """

# buildifier: disable=unused-variable
def select(x):
    """Chooses an attribute's value by the platform or the config.

    ```
    texture(name = "sky", src = "sky.png", max_size = select({"mobile": 1024, "default": 4096}))
    ```

    See docs/language.md#platforms-and-configs.

    Args:
      x: A dict from conditions to values. It takes the first that holds of: `"config:NAME"`, the
        platform's name or label, those of its bases, one of its tags, and `"default"`.
    """
