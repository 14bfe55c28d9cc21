"""Games in bulk: playing them, storing them as Parquet, and reading them back."""

from phutball._data.dataset import Dataset
from phutball._data.play import selfplay
from phutball._data.round_robin import tournament
from phutball._data.standings import ratings

__all__ = ["Dataset", "ratings", "selfplay", "tournament"]
