"""Pairing, papermill, what is stale, the site and the handouts.

Kernels import `dependencies` from this package, so this file loads no library.
"""

import sys

# Where JupyterLab has installed it, nbformat spends a second on importing
# these grammars, which no notebook needs. None means "not installed".
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
