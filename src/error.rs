//! The one error type of the crate.

/// Why a call was refused or did not finish.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument that is readable but makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// Text that cannot be read.
    #[error("{0}")]
    Notation(String),
    /// A move or an action that the rules forbid.
    #[error("{0}")]
    IllegalMove(String),
    /// A search that ran out before it knew the answer.
    #[error("{0}")]
    Budget(String),
    /// Work that does not fit in memory.
    #[error("{0}")]
    Memory(String),
    /// A failure in the caller's own code, carried back to it unchanged.
    #[error(transparent)]
    Caller(Box<dyn std::error::Error + Send + Sync>),
    /// Work that was dropped because another thread failed first.
    #[error("stopped")]
    Stopped,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The same kind of error, with `place` in front of its message.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(why) => Self::Invalid(format!("{place}: {why}")),
            Self::Notation(why) => Self::Notation(format!("{place}: {why}")),
            Self::IllegalMove(why) => Self::IllegalMove(format!("{place}: {why}")),
            Self::Budget(why) => Self::Budget(format!("{place}: {why}")),
            other => other,
        }
    }
}

/// Returns early with an error of the given kind and a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::$kind(format!($($message)+)))
    };
}
pub(crate) use refuse;
