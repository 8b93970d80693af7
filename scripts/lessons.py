"""Make each lesson's learner copy and solution from its one source, and run them.

python -m scripts.lessons        # all lessons
python -m scripts.lessons 00 03  # these
"""

import base64
import io
import sys
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from difkit.charts.style import PICTURE_SCALE, VEGA_LITE

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
SOURCES = sorted((NOTEBOOKS / "source").glob("*.py"))
WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}

# Run before a lesson and then removed: it makes each explorer send a picture of itself.
PICTURE_EXPLORERS = """
get_ipython().display_formatter.formatters["image/png"].for_type_by_name(
    "difkit.explore.explorer", "Explorer", lambda explorer: explorer.picture()
)
"""


def copies(source: Path) -> dict[Path, NotebookNode]:
    """Both notebooks of a source, not yet run, by the path where each belongs."""
    name = source.with_suffix(".ipynb").name
    return {
        NOTEBOOKS / name: _without("solution", source),
        NOTEBOOKS / "solutions" / name: _without("stub", source),
    }


def _without(tag: str, source: Path) -> NotebookNode:
    notebook = jupytext.read(source, fmt="py:percent")
    notebook.cells = [cell for cell in notebook.cells if tag not in cell.metadata.get("tags", [])]
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"  # random ones would change the file at every run
        cell.metadata.pop("lines_to_next_cell", None)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    if any("stan" in cell.metadata.get("tags", []) for cell in notebook.cells):
        notebook.metadata["needs_stan"] = True
    return notebook


def run(notebook: NotebookNode, folder: Path) -> None:
    """Fill in the outputs, as GitHub can show them."""
    running = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
    running.cells = [nbformat.v4.new_code_cell(PICTURE_EXPLORERS), *notebook.cells]
    NotebookClient(
        running,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    ).execute()
    notebook.cells = running.cells[1:]
    code_cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    for count, cell in enumerate(code_cells, start=1):
        cell.execution_count = count
        cell.outputs = [output for output in cell.outputs if not _is_passing(output)]
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
            if WIDGET in output.get("data", {}) and "image/png" not in output.data:
                del output.data[WIDGET]  # a form has no picture, so its description stands in
            if {VEGA_LITE, WIDGET} & output.get("data", {}).keys():
                _keep_picture_only(output)


def _is_passing(output: NotebookNode) -> bool:
    """Is it the place of a finished progress bar, or what stands in for a stopped explorer?"""
    return output.output_type == "display_data" and (
        not output.data or "difkit-stand-in" in output.data.get("text/html", "")
    )


def _keep_picture_only(output: NotebookNode) -> None:
    png = base64.b64decode(output.data["image/png"])
    image, small = Image.open(io.BytesIO(png)), io.BytesIO()
    image.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(small, "PNG", optimize=True)
    description = output.data["text/plain"]
    output.data = {"image/png": base64.b64encode(small.getvalue()).decode()}
    output.data["text/plain"] = description
    output.metadata = {
        "image/png": {"width": round(image.width / PICTURE_SCALE), "alt": description}
    }


def main(numbers: list[str]) -> None:
    chosen = [source for source in SOURCES if source.name.startswith(tuple(numbers) or "")]
    if not chosen:
        sys.exit(f"No lesson in notebooks/source begins with {' or '.join(numbers)}.")
    for source in chosen:
        for path, notebook in copies(source).items():
            path.parent.mkdir(exist_ok=True)
            run(notebook, path.parent)
            nbformat.write(nbformat.from_dict(notebook), path)
            print(f"{path.relative_to(NOTEBOOKS.parent)}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main(sys.argv[1:])
