//! Which weights can be summed or compared, and in what unit. Nothing else decides that.

use super::metric::{Column, Quantity, UnitSize};
use crate::diagnostics::{Error, ErrorKind, Limit, Result, Unit};

/// The sum of a metric's weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Amount {
    pub metric: Column,
    pub total: u64,
}

fn unlike(cause: String) -> Error {
    ErrorKind::Unlike(cause).into()
}

impl Amount {
    /// Whether it has weight that a format read. What a program inserted itself means what it says.
    fn is_measured(&self) -> bool {
        self.total > 0 && !self.metric.name.is_empty()
    }

    fn takes_any_unit(&self) -> bool {
        self.metric.unit.base().0 == &Unit::Unknown && !self.is_measured()
    }

    pub fn is_share(&self) -> bool {
        self.metric.quantity == Quantity::Share || self.metric.unit == Unit::Permille
    }

    fn check_unit_sizes(&self, other: &Self) -> Result<()> {
        match (self.metric.unit_size, other.metric.unit_size) {
            _ if !self.is_measured() || !other.is_measured() => Ok(()),
            (Some(ours), Some(theirs)) if ours.size == theirs.size => Ok(()),
            (Some(UnitSize { subject, remedy, .. }), Some(_)) => Err(unlike(format!(
                "{subject} differ, so equal weights are not equal amounts; use --metric {remedy}"
            ))),
            _ if self.is_share() => Err(unlike(
                "these weights are shares of different runs, and not amounts; choose another \
                 --metric, or look at each run alone"
                    .into(),
            )),
            _ => Ok(()),
        }
    }

    fn shared_quantity(&self, other: &Self) -> Result<Quantity> {
        match (self.metric.quantity, other.metric.quantity) {
            (Quantity::Unknown, known) | (known, Quantity::Unknown) => Ok(known),
            (ours, theirs) if ours == theirs => Ok(ours),
            (ours, theirs) => Err(unlike(format!(
                "{theirs} cannot be summed or compared with {ours}; choose a --metric that the \
                 inputs share, or look at each alone"
            ))),
        }
    }

    /// The metric in which both can be stated: the finer of their units, or with fewer decimals
    /// if their sum needs the room. It has the idle weight of neither.
    pub fn shared_metric(&self, other: &Self) -> Result<Column> {
        let [ours, theirs] = [self, other].map(|it| &it.metric.unit);
        let [(our_base, our_power), (their_base, their_power)] = [ours, theirs].map(Unit::base);
        let (base, power) = match (self.takes_any_unit(), other.takes_any_unit()) {
            (true, _) => (their_base, their_power),
            (_, true) => (our_base, our_power),
            _ if our_base == their_base => (our_base, our_power.min(their_power)),
            _ => return Err(ErrorKind::UnitMismatch(ours.clone(), theirs.clone()).into()),
        };
        self.check_unit_sizes(other)?;
        let unit = Unit::finest(base, power, |unit| {
            self.total_in(unit).ok()?.checked_add(other.total_in(unit).ok()?)
        });
        let named = if self.metric.name.is_empty() { other } else { self };
        let sized = if self.is_measured() { self } else { other };
        Ok(Column {
            name: named.metric.name.clone(),
            unit,
            quantity: self.shared_quantity(other)?,
            rank: named.metric.rank.min(other.metric.rank),
            unit_size: sized.metric.unit_size,
            idle: 0,
        })
    }

    /// What one of its weights is in a [shared](Self::shared_metric) unit.
    pub fn convert(&self, weight: u64, unit: &Unit) -> Result<u64> {
        if self.takes_any_unit() {
            return Ok(weight);
        }
        let converted = self.metric.unit.convert(weight.into(), unit);
        Ok(converted.try_into().map_err(|_| Limit::Sum)?)
    }

    pub fn total_in(&self, unit: &Unit) -> Result<u64> {
        self.convert(self.total, unit)
    }

    pub fn plus(&self, other: &Self) -> Result<Self> {
        let mut sum = Self { metric: self.shared_metric(other)?, total: 0 };
        for part in [self, other] {
            let Column { unit, idle, .. } = &mut sum.metric;
            sum.total = sum.total.checked_add(part.total_in(unit)?).ok_or(Limit::Sum)?;
            *idle = idle.saturating_add(part.convert(part.metric.idle, unit)?);
        }
        Ok(sum)
    }
}
