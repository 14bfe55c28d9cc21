"""Games in bulk: playing them, storing them as Parquet, and reading them back."""

from phutball._data.batches import TrainingBatch
from phutball._data.dataset import Dataset
from phutball._data.play import selfplay

__all__ = ["Dataset", "TrainingBatch", "selfplay"]
