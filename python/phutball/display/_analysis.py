"""What an engine or a tree search makes of a position, drawn on the board."""

from phutball import _native, players
from phutball._drawing.boards import draw
from phutball._drawing.heat import Legend, Mark, add_marks, scale_numbers
from phutball._drawing.scene import COLOURS, Choice, Scene, blend
from phutball._native import Position, as_position, integer
from phutball._support.encoding import Frame
from phutball._support.text import counted, percent
from phutball.display.picture import Picture
from phutball.players.boards import rules_for
from phutball.players.kinds import traits
from phutball.side import Side

_EVEN = "#6f6a62"
_MOST_MOVES, _LEGEND_WIDTH = 20, 240


def analysis(
    position: Position | str,
    player: players.Player | str = "engine",
    *,
    top: int = 5,
    seed: int = 0,
) -> Picture:
    """A picture of what a player makes of `position`.

    Each move has the colour of the side that it favours, and the best are listed with the mover's
    chances.

    Args:
        player: An `Engine`, whose best moves are numbered on the board, or an `Mcts` or a
            `Model`, whose actions are as large as their visits.
        top: How many moves to list, up to 20.
        seed: That of its search.
    """
    thinker = players.parse(player)
    start = as_position(position, rules_for([thinker], start=position))
    top = integer(top, "top", 1, _MOST_MOVES)
    scene = draw(start, start, ())
    if rank := traits(thinker).rank:
        _add_moves(scene, rank(start, top=top, seed=seed))
    elif search := traits(thinker).search:
        _add_tree(scene, search([start], seed=seed), traits(thinker).frame, top)
    else:
        raise TypeError(
            "only an Engine and an Mcts weigh several moves, or a Model with simulations, and not "
            f"{thinker}; draw its move with display.board(position, move=player.choose(position))"
        )
    return Picture(scene)


def _add_moves(scene: Scene, best: players.EngineAnalysis) -> None:
    position, found = scene.position, [best, *best.alternatives]
    numbered = enumerate(found, 1)
    scene.choices([Choice(own.move, str(n), _colour(own.value, position)) for n, own in numbered])
    legend = Legend(scene, _LEGEND_WIDTH)
    legend.entries((str(own.move), _worth(own)) for own in found)
    _add_colours(legend, position)


def _worth(found: players.EngineAnalysis) -> str:
    if found.proved:
        return "proved win" if found.value > 0 else "proved loss"
    return percent((1 + found.value) / 2)


def _add_tree(scene: Scene, found: players.SearchResult, frame: Frame, top: int) -> None:
    columns = _native.actions_in(scene.position, frame)
    visits, values = found.visits[0, columns].tolist(), found.action_values[0, columns].tolist()
    position, most = scene.position, max(visits)
    tried = (action for action, count in enumerate(visits) if count)
    order = sorted(tried, key=lambda action: (-visits[action], -values[action]))
    marks = {a: Mark(visits[a] / most, _colour(values[a], position)) for a in order}
    add_marks(scene, position, marks)
    hops = {action: f"hop to {point}" for point, action in _native.landings(position).items()}

    def line(action: int) -> tuple[str, str]:
        count, chances = visits[action], percent((1 + values[action]) / 2)
        name = hops.get(action) or _native.target(position, action) or "stop"
        return str(name), f"{counted(count, 'visit')}, {chances}"

    legend, counts = Legend(scene, _LEGEND_WIDTH), scale_numbers(most, is_whole=True)
    legend.entries(map(line, order[:top]))
    legend.title("Visits")
    legend.scale([(Mark(count / most, _EVEN), str(count)) for count in counts])
    _add_colours(legend, position)


def _colour(value: float, position: Position) -> str:
    favours_red = (value > 0) == (position.turn == Side.RED)
    return blend(_EVEN, COLOURS["red" if favours_red else "blue"], abs(value))


def _add_colours(legend: Legend, position: Position) -> None:
    legend.title(f"{position.turn.title()}'s chances")
    steps = (0, 0.25, 0.5, 0.75, 1)
    legend.scale([(Mark(0.5, _colour(2 * step - 1, position)), f"{step:.0%}") for step in steps])
