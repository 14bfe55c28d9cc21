//! The handle behind each class of `phutball.players`.

use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::analysis::Analysis;
use super::callbacks::Callback;
use super::convert::arguments::{self, Flag, FrameName, Int, Object, Seed, number, wrong_type};
use super::network::PyNetwork;
use super::position::{PyPosition, read_position};
use super::positions::read_positions;
use super::runtime::gil::{thread_count, without_gil};
use super::search::{SearchResult, Searcher};
use super::values::{PyMove, moves};
use crate::agent::{Encoding, Features, Frame};
use crate::engine::learned::{self, Engine};
use crate::engine::{Limits, classic};
use crate::mcts::{Mcts, Quick, Settings};
use crate::players::{Noise, Player};
use crate::{proof, random};

#[pyclass(name = "Player", module = "phutball._native", frozen)]
pub struct PyPlayer {
    pub player: Player,
    /// The player's function again, for the garbage collector. Whoever keeps a clone of `player`
    /// in a cycle must keep this object too, since the clones share one reference to the function.
    callback: Option<Arc<Callback>>,
}

impl From<Player> for PyPlayer {
    fn from(player: Player) -> Self {
        Self { player, callback: None }
    }
}

fn limits(
    depth: Option<Int>,
    nodes: Option<Int>,
    seconds: Option<&Object>,
    max_depth: u8,
) -> PyResult<Limits> {
    Ok(Limits {
        depth: depth.map(|depth| depth.within("depth", 1..=max_depth)).transpose()?,
        nodes: nodes.map(|nodes| nodes.within("nodes", 1..=u64::MAX)).transpose()?,
        time: arguments::seconds(seconds)?,
    })
}

/// From the dict in which the package hands on a user's keywords.
fn search_settings(options: &Object, frame: Frame) -> PyResult<Settings> {
    let integer = |name, most| Int::of(&options.get_item(name)?).within(name, 1..=most);
    let scale = |name| PyResult::Ok(number(name, &options.get_item(name)?, 0.0..=100.0)? as f32);
    let (simulations, mut quick) = (integer("simulations", 100_000)?, Quick::default());
    if let Some(given) = options.get_item("quick")?.extract::<Option<Object>>()? {
        let [fewer, share] = arguments::pair("quick", "a pair (simulations, share)", &given)?;
        quick.simulations = Int::of(&fewer).within("quick's simulations", 1..=simulations)?;
        quick.share = number("quick's share", &share, 0.0..=1.0)?;
    }
    Ok(Settings {
        simulations,
        quick,
        considered: integer("considered", 1000)?,
        value_scale: scale("value_scale")?,
        exact: options.get_item("exact")?.extract::<Flag>()?.named("exact")?,
        exploration: scale("exploration")?,
        frame,
    })
}

fn callback(
    argument: &str,
    function: &Object,
    name: String,
    encoding: Encoding,
) -> PyResult<Arc<Callback>> {
    if !function.is_callable() {
        return Err(wrong_type(argument, "a function", function));
    }
    Ok(Arc::new(Callback { function: function.clone().unbind(), name, encoding }))
}

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    fn random() -> Self {
        Player::Random.into()
    }

    #[staticmethod]
    fn greedy(noise: &Object) -> PyResult<Self> {
        Ok(Self::from(Player::Greedy { noise: number("noise", noise, 0.0..=1.0)? }))
    }

    #[staticmethod]
    fn alpha_beta(
        depth: Option<Int>,
        nodes: Option<Int>,
        seconds: Option<&Object>,
        noise: &Object,
    ) -> PyResult<Self> {
        let limits = limits(depth, nodes, seconds, classic::MAX_DEPTH)?;
        Ok(Self::from(Player::AlphaBeta { limits, noise: number("noise", noise, 0.0..=1.0)? }))
    }

    #[staticmethod]
    fn engine(
        network: &PyNetwork,
        depth: Option<Int>,
        nodes: Option<Int>,
        seconds: Option<&Object>,
        threads: Int,
        noise: &Object,
        plausible_noise: f64,
    ) -> PyResult<Self> {
        let limits = limits(depth, nodes, seconds, learned::MAX_DEPTH)?;
        let engine = Engine::player(network.0.clone(), limits, threads.within("threads", 1..=256)?);
        let noise =
            Noise { random: number("noise", noise, 0.0..=1.0)?, plausible: plausible_noise };
        Ok(Self::from(Player::Engine { engine, noise }))
    }

    #[staticmethod]
    fn mcts(evaluator: Option<&Object>, options: &Object, encoding: &Object) -> PyResult<Self> {
        let encoding = arguments::given_encoding(encoding)?;
        if evaluator.is_none() && encoding.features != Features::None {
            return Err(PyValueError::new_err(
                "features are shown to an evaluator, and there is none",
            ));
        }
        let callback = evaluator
            .map(|evaluator| callback("evaluator", evaluator, "the evaluator".into(), encoding))
            .transpose()?;
        let player = Player::Mcts(Mcts {
            evaluator: callback.clone().map(|callback| callback as _),
            settings: search_settings(options, encoding.frame)?,
        });
        Ok(Self { player, callback })
    }

    #[staticmethod]
    fn policy(r#fn: &Object, name: String, encoding: &Object) -> PyResult<Self> {
        let callback = callback("a policy", r#fn, name, arguments::given_encoding(encoding)?)?;
        Ok(Self { player: Player::Policy(callback.clone()), callback: Some(callback) })
    }

    #[staticmethod]
    fn function(r#fn: &Object, name: String) -> PyResult<Self> {
        let callback = callback("fn", r#fn, name, Encoding::PLAIN)?;
        Ok(Self { player: Player::Function(callback.clone()), callback: Some(callback) })
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(self.callback.as_ref().map(|callback| &callback.function))
    }

    fn analyse(&self, py: Python, position: &Object, seed: Seed) -> PyResult<Analysis> {
        let Player::AlphaBeta { limits, .. } = &self.player else {
            return Err(PyTypeError::new_err("only AlphaBeta finds one move"));
        };
        let (position, rng) = (read_position(position, None)?, &mut random::stream(seed.0, 0));
        without_gil(py, 1, |workers| classic::analyse(&position, limits, rng, workers))
            .map(Analysis::of_classic)
    }

    fn rank(
        &self,
        position: &Object,
        seed: Seed,
        top: Int,
    ) -> PyResult<Vec<(Analysis, f32, bool)>> {
        let Player::Engine { engine, .. } = &self.player else {
            return Err(PyTypeError::new_err("only Engine ranks moves"));
        };
        let (py, rng) = (position.py(), &mut random::stream(seed.0, 0));
        let (position, top) = (read_position(position, None)?, top.within("top", 1..=1000)?);
        without_gil(py, 1, |workers| proof::analyse(engine, &position, top, rng, workers))
            .map(Analysis::of_learned)
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        positions: &Object,
        frame: FrameName,
        seed: Seed,
        threads: Option<Int>,
    ) -> PyResult<SearchResult<'py>> {
        let searcher = match &self.player {
            Player::Mcts(search) => Searcher::Mcts(search),
            Player::Engine { engine, .. } => Searcher::Engine(engine),
            _ => return Err(PyTypeError::new_err("only Mcts and Engine search many positions")),
        };
        let (frame, positions) = (frame.frame()?, read_positions("positions", positions, None)?);
        SearchResult::new(py, searcher, &positions, frame, seed.0, thread_count(threads)?)
    }

    #[getter]
    fn calls_user(&self) -> bool {
        self.player.calls_user()
    }

    #[getter]
    fn seconds_per_turn(&self) -> f64 {
        self.player.seconds_per_turn()
    }

    #[getter]
    fn is_batched(&self) -> bool {
        self.player.is_batched()
    }

    fn choose(
        &self,
        py: Python,
        position: &Object,
        seed: Seed,
        earlier: Vec<PyRef<PyPosition>>,
    ) -> PyResult<PyMove> {
        let position = read_position(position, None)?;
        let earlier: Vec<_> = earlier.iter().map(|position| position.0).collect();
        without_gil(py, 1, |workers| {
            self.player.choose(&position, &earlier, random::stream(seed.0, 0), workers)
        })
        .map(PyMove)
    }

    /// Each position has a number, which with the `seed` makes its generator.
    fn choose_each(
        &self,
        positions: &Object,
        numbers: Vec<u64>,
        seed: Seed,
        threads: Option<Int>,
    ) -> PyResult<Vec<PyMove>> {
        let (py, positions) = (positions.py(), read_positions("positions", positions, None)?);
        let rngs = numbers.into_iter().map(|number| random::stream(seed.0, number));
        without_gil(py, thread_count(threads)?, |workers| {
            self.player.choose_each(&positions, rngs, workers)
        })
        .map(moves)
    }
}
