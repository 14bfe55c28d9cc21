"""Games stored as Parquet: the format, a folder, `Dataset`, its batches, and importing."""

from phutball.datasets.batches import TrainingBatch
from phutball.datasets.dataset import Dataset

__all__ = ["Dataset", "TrainingBatch"]
