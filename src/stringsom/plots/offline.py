"""Pages that are one file, and may run no script but their own."""

import base64
import hashlib
from importlib.resources import files
from string import Template


def offline_page(package: str, scripts: list[str], **fields: str) -> str:
    """Fill a package's page.html with its styles.css, its `scripts` and `fields` of ready HTML."""

    def source(name: str) -> str:
        return files(package).joinpath(name).read_text("utf-8")

    script = "\n".join(map(source, scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(source("page.html")).substitute(
        fields, styles=source("styles.css"), script=script, script_hash=f"sha256-{digest}"
    )
