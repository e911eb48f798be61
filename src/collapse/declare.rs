//! The macro with which a format describes itself.

/// Declares a format's `INFO` and `Folder`, around the `Options` of the module that it is used in.
///
/// A part may be followed by how to record it. `Options` must have a field `metric`.
/// `threads` names its field for the number of threads, if
/// the format splits a file. Each flag is followed by its effect, which gets the options and the
/// flag's value.
macro_rules! declare_format {
    (
        name: $name:literal,
        description: $description:literal,
        command: $command:literal,
        metrics: $metrics:expr,
        $(parts: [$($part:ident $(: $recipe:literal)?),* $(,)?],)?
        $(traits: [$($trait:ident),*],)?
        $(threads: $threads:ident,)?
        $(flags: [$($flag:expr => $effect:expr,)*],)?
    ) => {
        pub(crate) const INFO: crate::engine::FormatInfo = crate::engine::FormatInfo {
            name: $name,
            description: $description,
            command: $command,
            metrics: $metrics,
            parts: &[$($(crate::model::Part::$part),*)?],
            recipes: &[$($($((crate::model::Part::$part, $recipe),)?)*)?],
            flags: &[$($($flag),*)?],
            traits: &[$($(crate::engine::Trait::$trait),*)?],
            build: |settings| {
                let mut options = Options::default();
                options.metric = settings.metric.map(str::to_owned);
                $(options.$threads = settings.nthreads;)?
                $($(
                    let effect: fn(&mut Options, &str) = $effect;
                    settings.values_of($flag).for_each(|value| effect(&mut options, value));
                )*)?
                std::sync::Arc::new(Folder { options })
            },
        };

        /// Reads this format. It holds only its options, so it can be reused and shared.
        #[derive(Clone, Debug, Default)]
        pub struct Folder {
            options: Options,
        }

        impl From<Options> for Folder {
            fn from(options: Options) -> Self {
                Self { options }
            }
        }
    };
}
