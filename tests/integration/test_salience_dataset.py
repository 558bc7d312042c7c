import datasets
import pytest

from tests.exports import export
from tests.stories import film, lighthouse, merged
from tests.warehouses import write_warehouse


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_salience_loads_in_hugging_face_datasets(tmp_path, suffix):
    sums = film("Sums", ["INT. A", "INT. B"], ["Two."], [(1, 0, 0.8, "INT. B")], warnings=["Odd."])
    warehouse = write_warehouse(tmp_path / "wh", merged(lighthouse(), sums))
    out = tmp_path / f"salience{suffix}"
    export(warehouse, "salience", out, "--min-confidence", "0.5")
    load = datasets.Dataset.from_json if suffix == ".jsonl" else datasets.Dataset.from_parquet
    first, second = load(str(out), cache_dir=str(tmp_path / "cache"))
    assert (first["labels"], second["labels"]) == ([1, 0, 1], [0, 1])
    assert second["scenes"] == ["INT. A", "INT. B"]
    assert first["summary"].splitlines()[2] == "Years pass."
