//! `collapse-any view`.

use super::args::View;
use super::failure::{Failure, Outcome};

#[cfg(not(feature = "html"))]
pub fn run(_: &View) -> Outcome {
    Err(Failure::Usage("this build lacks the feature `html`".into()))
}

#[cfg(feature = "html")]
pub fn run(View { inputs, base, title, source, reading }: &View) -> Outcome {
    use std::path::PathBuf;

    use collapse_any::collapse::{Detail, SplitBy};
    use collapse_any::report::{SourceDirectory, page};

    use super::output;
    use super::read;

    if output::is_terminal(reading.common.output.as_deref()) {
        return Err(Failure::Usage("this is a page for a browser; give -o NAME.html".into()));
    }
    let mut request = reading.function_request();
    (request.detail, request.all_metrics, request.timeline) = (Detail::Lines, true, true);
    // perf's stacks start with the thread's name already.
    if request.split_by.contains(&SplitBy::Thread)
        && !request.flags.iter().any(|it| it.0 == "pid" || it.0 == "tid")
    {
        request.flags.push(("no-comm".into(), String::new()));
    }
    let paths = read::paths(inputs)?;
    // A page is passed on, so its heading names no directories.
    let name = |path: &PathBuf| match path.file_name().map(|name| name.to_string_lossy()) {
        Some(name) if name != "-" => name.into_owned(),
        _ => "Profile".into(),
    };
    let mut heading = base.iter().map(|it| name(it) + " → ").collect::<String>() + &name(&paths[0]);
    heading.extend((paths.len() > 1).then(|| format!(" and {} more", paths.len() - 1)));
    let mut options = page::Options::default();
    (options.title, options.nthreads) = (title.clone().or(Some(heading)), request.nthreads);

    options.source = source.as_ref().map(SourceDirectory::new).transpose()?;

    let (before, profile, output) = match base {
        Some(base) => read::profiles([vec![base.clone()], paths], reading, request)
            .map(|([before, after], output)| (Some(before), after, output))?,
        None => read::profiles([paths], reading, request)
            .map(|([profile], output)| (None, profile, output))?,
    };
    output.write(|out| page::write(&profile, before.as_ref(), &options, out))
}
