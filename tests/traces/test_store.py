import pytest

from tests.study import SAMPLES
from traces import store
from traces.models import Step
from traces.readers import read_path


@pytest.fixture
def record():
    ((_, reading),) = read_path(SAMPLES / "rashomon.json")
    return reading.trace


def test_a_stored_trace_loads_as_it_was_and_is_stored_once(db, record):
    store.store(record)
    assert store.load(store.store(record)) == record
    assert Step.objects.count() == 2


def test_a_stored_trace_cannot_change(db, record):
    with pytest.raises(TypeError, match="never changes"):
        store.store(record).save()
