//! Ends an input: rounds its weights, closes its account, and checks that it had what was asked for.

use super::offer::Declared;
use super::state::Builder;
use crate::diagnostics::{Account, ErrorKind, Limit, Result, Unit, WarningKind, quote};
use crate::engine::request::SplitBy;
use crate::model::{Column, FrameKind, Part, Parts, Profile};

/// To the nearest whole unit.
fn whole(value: i128, per_unit: u64) -> i128 {
    value.saturating_add((per_unit / 2).into()) / i128::from(per_unit)
}

/// As `whole`, for a weight in the tree.
fn whole_weight(weight: u64, per_unit: u64, unit: &Unit) -> u64 {
    match weight % per_unit {
        // In this order, exact halves fall as they do in inferno.
        500_000 if *unit == Unit::Milliseconds => (weight as f64 / 1e9 * 1000.0).round() as u64,
        rest => weight / per_unit + u64::from(rest >= per_unit.div_ceil(2) && rest > 0),
    }
}

impl Builder<'_> {
    /// `advice` says how to record a part that the input lacks.
    pub(in crate::engine) fn finish(
        &mut self,
        input_name: &str,
        advice: &dyn Fn(Part) -> Option<&'static str>,
    ) -> Result<Profile> {
        self.notes.check_passed_over()?;
        self.make_self_weights()?;
        self.drop_untimed_metrics()?;
        if self.request.unit.is_some() && !self.has_settled_decimals {
            self.settle_decimals()?;
        }
        self.notes.account = Account::of(self.stacks.all.total());
        let mut kept = Vec::from_iter(
            self.offer.declared.iter().zip(0..).filter_map(|(it, at)| Some((it.place?, at))),
        );
        kept.sort_unstable();
        kept.into_iter().try_for_each(|(column, metric)| self.settle(metric, column))?;

        self.finish_timeline();
        self.check_parts(advice)?;
        for (depth, _) in
            self.request.split_by.iter().enumerate().filter(|it| *it.1 == SplitBy::Input)
        {
            let frame = self
                .stacks
                .intern_parts(input_name.as_bytes(), Parts::of_kind(FrameKind::Group))?;
            self.stacks.all.insert_level(depth, frame.0)?;
        }

        self.totals.warn_of_misfits(self.stacks.all.unit(), &mut self.notes);
        let why_empty = self.judge_if_weightless();
        Ok(Profile {
            why_empty,
            stacks: std::mem::take(&mut self.stacks.all),
            notes: std::mem::take(&mut self.notes),
            recording: self.recording.take(),
            jobs: std::mem::take(&mut self.jobs),
            earlier_jobs: self.earlier_jobs,
            ..Profile::default()
        })
    }

    /// A further metric without times cannot be cut to a range.
    fn drop_untimed_metrics(&mut self) -> Result<()> {
        let Some(main) = self.offer.main.filter(|_| self.has_time_range()) else { return Ok(()) };
        let declared = &self.offer.declared;
        let is_untimed =
            |it: usize| declared[it].sums.has_untimed_weight && !declared[it].sums.has_times;
        let mut offered = Vec::from_iter((0..declared.len()).filter(|&it| declared[it].is_offered));
        offered.retain(|&it| it == main || !is_untimed(it));
        offered.sort_by_key(|&it| declared[it].column.rank);
        self.choose(offered).map(drop)
    }

    /// Leaves all of a metric's weight in the tree, in whole units.
    fn settle(&mut self, metric: usize, column: usize) -> Result<()> {
        let Declared { column: Column { name, unit, unit_size, .. }, scale, sums, .. } =
            &mut self.offer.declared[metric];
        let (tree, (per_unit, remedy)) = (&mut self.stacks.all.tree, scale.unwrap_or((1, "")));
        let mut exact = i128::from(tree.total_in(column));
        if per_unit > 1 && column == 0 {
            tree.round_weights(|weight| whole_weight(weight, per_unit, unit))?;
        } else if per_unit > 1 {
            for node in tree.ids() {
                tree.set_in(
                    column,
                    node,
                    whole_weight(tree.weight_in(column, node), per_unit, unit),
                )?;
            }
        }
        let (mut negatives, mut lost) = (0, 0i128);
        for (node, sum) in std::mem::take(&mut sums.exact) {
            if sum < 0 {
                (negatives, lost) = (negatives + 1, lost.saturating_add(sum));
            } else {
                tree.add_in(
                    column,
                    node,
                    whole(sum, per_unit).try_into().map_err(|_| Limit::Sum)?,
                )?;
                exact = exact.saturating_add(sum);
            }
        }
        if negatives > 0 {
            let of = if column == 0 { String::new() } else { format!(" of {name}") };
            let lost = lost as f64 / 10f64.powi(unit.decimals() as i32);
            let message = format_args!(
                "left out {negatives} stacks whose sum{of} is negative, {lost} in all"
            );
            self.notes.warn(WarningKind::MissingWeight, None, message);
        }
        let settled = &mut self.stacks.all.columns[column];
        settled.unit_size = *unit_size;
        settled.idle = whole(sums.omitted.idle, per_unit).try_into().unwrap_or(u64::MAX);
        if column > 0 {
            return Ok(());
        }

        let (kept, notes) = (tree.total(), &mut self.notes);
        notes.metrics = vec![name.clone()];
        notes.warn_of_rounding(exact.unsigned_abs(), per_unit, kept, unit, remedy);
        let Account { skipped, idle, filtered, adjusted, .. } = sums.omitted;
        let [skipped, idle, filtered, adjusted, rounded] =
            [skipped.saturating_add(lost), idle, filtered, adjusted, exact]
                .map(|it| whole(it, per_unit));
        let adjusted = adjusted + rounded - i128::from(kept);
        let read =
            [skipped, idle, filtered, adjusted].into_iter().fold(kept.into(), i128::saturating_add);
        notes.account = Account { read, skipped, idle, filtered, adjusted };
        notes.weight_idle =
            u64::try_from(idle).unwrap_or(u64::MAX).saturating_add(sums.idle_but_kept);
        notes.weight_filtered = filtered.try_into().unwrap_or(u64::MAX);
        Ok(())
    }

    /// An input without any weight lacks nothing.
    fn check_parts(&self, advice: &dyn Fn(Part) -> Option<&'static str>) -> Result<()> {
        let (stacks, keys) = (&self.stacks.all, &self.roots.label_keys);
        if self.request.parts().next().is_none()
            || (stacks.is_empty() && self.notes.weight_filtered == 0)
        {
            return Ok(());
        }
        let has = |part: &Part| match part {
            Part::Time => self.offer.main.is_some_and(|it| self.offer.declared[it].sums.has_times),
            _ if stacks.is_empty() => true,
            Part::Thread => self.roots.has_threads,
            Part::Label => keys.len() > 0,
            _ => stacks.frames.iter().any(|frame| frame.has(*part)),
        };
        if let Some(part) = self.request.parts().find(|part| !has(part)) {
            let advice = advice(part).map(|advice| format!("; {advice}")).unwrap_or_default();
            return Err(ErrorKind::MissingPart(format!("this input has no {part}{advice}")).into());
        }
        for split in self.request.split_by.iter().filter(|_| !stacks.is_empty()) {
            if let SplitBy::Label(key) = split
                && keys.find(key.as_bytes()).is_none()
            {
                let mut known: Vec<_> = keys.ids().map(|id| keys.text(id)).collect();
                known.sort_unstable();
                let cause = format!(
                    "no sample has the label {key:?}; this input has {}",
                    quote::list(known)
                );
                return Err(ErrorKind::MissingPart(cause).into());
            }
        }
        Ok(())
    }

    /// Warns, and names the metrics that have some. Returns that as a refusal if the user chose none,
    /// unless damage explains it.
    fn judge_if_weightless(&mut self) -> Option<String> {
        if self.stacks.all.total() > 0 || self.notes.has(WarningKind::NoWeight) {
            return None;
        }
        let has_weight = |&(metric, it): &(usize, &Declared)| {
            let is_choice = it.is_offered && !it.is_auxiliary && !self.is_main(metric);
            is_choice && (self.total(metric) > 0 || it.sums.exact.values().any(|&sum| sum > 0))
        };
        let others = self.offer.declared.iter().enumerate().filter(has_weight);
        // Calls measure no cost, so beside them a time of 0 is the answer.
        let has_cost = others.clone().any(|(_, it)| it.column.unit != Unit::Calls);
        let mut others = Vec::from_iter(others.map(|(_, it)| &it.column.name));
        others.sort();
        let message = match (&others[..], self.notes.weight_filtered) {
            (_, 1..) => "the profile holds no weight in that time range".into(),
            ([], _) => "the profile holds no weight".into(),
            _ => format!(
                "the profile holds no weight in {}; --metric picks one that has some: {}",
                quote::list(&self.notes.metrics),
                quote::list(&others)
            ),
        };
        self.notes.warn(WarningKind::NoWeight, None, &message);
        let is_default = self.request.metric.is_none() && !self.request.inferno_defaults;
        (is_default
            && has_cost
            && self.notes.weight_filtered == 0
            && self.notes.records_skipped == 0)
            .then_some(message)
    }
}
