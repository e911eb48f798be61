//! What the weights of a profile measure.

use std::fmt;

use crate::diagnostics::Unit;

/// What a metric measures. Metrics with one unit can measure different things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// The input does not say more than the unit does.
    #[default]
    Unknown,
    /// Time on a processor.
    CpuTime,
    /// The part of that outside the kernel.
    UserTime,
    /// The part of that inside the kernel.
    SystemTime,
    /// Time on the clock.
    WallTime,
    /// Time spent blocked, parked or asleep.
    Waiting,
    /// Memory that was allocated, whether or not it was freed.
    Allocated,
    /// Memory that was in use at one moment.
    Live,
    /// Memory that was never freed.
    Leaked,
    /// A share of the whole run.
    Share,
    /// How often a frame was entered. Unlike a weight, that does not pass to the caller when the
    /// frame is hidden.
    Entries,
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "weight",
            Self::CpuTime => "CPU time",
            Self::UserTime => "user time",
            Self::SystemTime => "system time",
            Self::WallTime => "wall time",
            Self::Waiting => "blocked time",
            Self::Allocated => "allocated memory",
            Self::Live => "live memory",
            Self::Leaked => "leaked memory",
            Self::Share => "a share of a run",
            Self::Entries => "a count of calls",
        })
    }
}

/// A value that a format can fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metric {
    /// What `--metric` and the `metric` field of `Options` call it.
    pub name: &'static str,
    /// The [name](crate::Unit::name) of its unit.
    pub unit: &'static str,
    /// What it measures.
    pub quantity: Quantity,
    /// How to record it, for an input that lacks it.
    pub(crate) advice: Option<&'static str>,
    /// It is never the main metric, and is kept only if it is asked for by name.
    pub(crate) is_auxiliary: bool,
    /// It is what inferno folds.
    pub(crate) is_infernos: bool,
}

impl Metric {
    /// What a format calls CPU time, if it also has that in other units.
    pub(crate) const NS: Self = Self::new("ns", "nanoseconds").of(Quantity::CpuTime);

    /// The first count of folded lines that end in two, as those of `diff` do. Asking for it as a
    /// [further metric](crate::Request::other_metrics) reads them so even if a stack repeats.
    pub const BEFORE: Self = Self::new("before", "unknown").auxiliary();

    /// What [`count_calls`](crate::Request::count_calls) asks for, and [`Node::calls`](crate::view::Node::calls) gives.
    pub const CALL_COUNT: Self = Self::new("call count", "calls").of(Quantity::Entries).auxiliary();

    /// A metric called `name`, whose unit is called `unit`.
    pub const fn new(name: &'static str, unit: &'static str) -> Self {
        Self {
            name,
            unit,
            quantity: Quantity::Unknown,
            advice: None,
            is_auxiliary: false,
            is_infernos: false,
        }
    }

    /// Says what it measures.
    #[must_use]
    pub const fn of(self, quantity: Quantity) -> Self {
        Self { quantity, ..self }
    }

    pub(crate) const fn with_advice(self, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..self }
    }

    pub(crate) const fn infernos(self) -> Self {
        Self { is_infernos: true, ..self }
    }

    pub(crate) const fn auxiliary(self) -> Self {
        Self { is_auxiliary: true, ..self }
    }
}

/// What one unit of weight stands for, where that changes from run to run: 10% of a long run is more
/// time than 10% of a short one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UnitSize {
    /// In any unit that all runs share.
    pub size: u64,
    /// What it follows, such as `the runs' lengths`.
    pub subject: &'static str,
    /// The metric in which any runs can be summed and compared.
    pub remedy: &'static str,
}

/// A metric of one profile, whose name and unit may come from the input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub name: String,
    pub unit: Unit,
    pub quantity: Quantity,
    /// Its place among the metrics that its input offered.
    pub rank: usize,
    pub unit_size: Option<UnitSize>,
    /// The weight of waiting threads that is in no stack.
    pub idle: u64,
}

impl Column {
    pub fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self { name: name.into(), unit, ..Self::default() }
    }

    pub fn is_same_metric(&self, other: &Column) -> bool {
        self.name == other.name && (self.unit == other.unit || self.name == Metric::BEFORE.name)
    }

    /// Whether its values are weights, and not counts of calls.
    pub fn is_weight(&self) -> bool {
        self.quantity != Quantity::Entries
    }
}

impl From<Metric> for Column {
    fn from(Metric { name, unit, quantity, .. }: Metric) -> Self {
        Self { quantity, ..Self::new(name, Unit::named(unit)) }
    }
}
