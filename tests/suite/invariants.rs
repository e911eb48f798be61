//! What must hold for any bytes at all. The fuzzer and a property test both check it.

use collapse_any::collapse::{formats, guess};
use collapse_any::{Format, Input};

/// The first byte picks a format by its place in the registry, or detection. The rest is input.
pub fn check(data: &[u8]) {
    let Some((&choice, input)) = data.split_first() else { return };
    let mut options = guess::Options::default();
    options.nthreads = 1;
    options.format =
        formats().get(usize::from(choice) % (formats().len() + 1)).map(|info| info.name.into());
    let folder = guess::Folder::from(options);
    let fold = |read_size| {
        let profile = folder.read(Input::new(input)?.with_read_size(read_size))?;
        let mut text = Vec::new();
        profile.stacks.write(&mut text)?;
        collapse_any::Result::<_>::Ok((String::from_utf8(text).expect("output is UTF-8"), profile))
    };

    let (text, profile) = match fold(1 << 16) {
        Ok(folded) => folded,
        Err(error) => {
            let message = error.to_string();
            return assert!(
                message.len() < 1500 && !message.contains(char::is_control),
                "{message}"
            );
        }
    };
    assert!(!text.contains(['\0', '\r']) && (text.is_empty() || text.ends_with('\n')));
    let rows: Vec<_> = text.lines().map(|line| line.rsplit_once(' ').expect("a weight")).collect();
    assert!(rows.is_sorted_by(|a, b| a.0 < b.0), "stacks are sorted and distinct");
    assert_eq!(
        rows.iter().map(|row| row.1.parse::<u64>().unwrap()).sum::<u64>(),
        profile.stacks.total()
    );
    assert!(profile.stacks.total() > 0 || profile.notes.warning_count() > 0);

    // A small buffer takes the plain paths where a large one takes the fast ones.
    if let Ok((plainly, _)) = fold(3) {
        assert_eq!(plainly, text);
    }
}
