"""Everything that needs ipywidgets, anywidget or IPython. It is imported when a panel is first made."""

from importlib.util import find_spec

if not all(map(find_spec, ("anywidget", "ipywidgets", "IPython"))):
    raise ModuleNotFoundError(
        "The whiteboard's panels and widgets need its `panels` extra, which brings ipywidgets and anywidget. "
        'Install it with pip install "./whiteboard[panels]", then restart the kernel.'
    )
