//! The macros with which a format describes itself.

/// Declares a format's `Options`: `metric`, with the comment given, and any fields of its own.
/// `nthreads` is there if the format splits a file among threads.
macro_rules! declare_options {
    (
        $(#[$metric_doc:meta])* metric,
        $(threads: $threads:ident,)?
        $($(#[$field_doc:meta])+ pub $field:ident: $type:ty,)*
    ) => {
        /// How to fold this format.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct Options {
            $(#[$metric_doc])*
            pub metric: Option<String>,
            $(
                /// The most threads to use.
                pub $threads: usize,
            )?
            $($(#[$field_doc])+ pub $field: $type,)*
        }

        impl Default for Options {
            fn default() -> Self {
                Self {
                    metric: None,
                    $($threads: *crate::engine::DEFAULT_NTHREADS,)?
                    $($field: Default::default(),)*
                }
            }
        }
    };
}

/// Declares a format's `INFO` and `Folder`. The module that it is used in has `Options`, and the
/// functions `sniff(head)` and `parse(options, input, out)`.
///
/// A part may be followed by how to record it. Each flag is followed by its effect, which gets the
/// options and the flag's value. `metric` gives the metric that other fields of the options
/// ask for.
macro_rules! declare_format {
    (
        name: $name:literal,
        description: $description:literal,
        command: $command:expr,
        metrics: $metrics:expr,
        $(metric: $metric:expr,)?
        $(parts: [$($part:ident $(: $advice:literal)?),* $(,)?],)?
        $(properties: [$($property:ident),*],)?
        $(roles: $roles:expr,)?
        $(threads: $threads:ident,)?
        $(flags: [$($flag:expr => $effect:expr,)*],)?
    ) => {
        pub(crate) const INFO: crate::engine::FormatInfo = crate::engine::FormatInfo {
            name: $name,
            description: $description,
            command: $command,
            metrics: $metrics,
            parts: &[$($(crate::model::Part::$part),*)?],
            flags: &[$($($flag),*)?],
            properties: &[$($(crate::engine::Property::$property),*)?],
            roles: {
                let roles: &[crate::engine::RolesOf] = &[$($roles)?];
                roles.first().copied()
            },
            build: |_request| {
                #[allow(unused_mut, reason = "some formats have no options to set")]
                let mut options = Options::default();
                $(options.$threads = _request.nthreads;)?
                $($(
                    let effect: fn(&mut Options, &str) = $effect;
                    _request.values_of($flag.name).for_each(|value| effect(&mut options, value));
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

        impl crate::engine::Format for Folder {
            fn name(&self) -> &'static str {
                $name
            }

            fn sniff(&self, head: &crate::input::Head<'_>) -> crate::engine::Verdict {
                sniff(head)
            }

            fn parse(
                &self,
                input: &mut crate::input::Input<'_>,
                out: &mut crate::engine::Builder<'_>,
            ) -> crate::diagnostics::Result<()> {
                parse(&self.options, input, out)
            }

            fn advice(&self, part: crate::model::Part) -> Option<&'static str> {
                let advice: &[(crate::model::Part, _)] = &[$($($((crate::model::Part::$part, $advice),)?)*)?];
                advice.iter().find(|it| it.0 == part).map(|it| it.1)
            }

            fn request(&self) -> crate::engine::Request {
                crate::engine::Request {
                    metric: self.options.metric.clone()$(.or_else(|| $metric(&self.options)))?,
                    $(nthreads: self.options.$threads,)?
                    ..Default::default()
                }
            }
        }
    };
}
