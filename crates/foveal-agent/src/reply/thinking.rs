//! Reasoning that a server left in the reply's text.

/// What was said aloud. Some chat templates write the opening tag themselves, so a closing one may come alone.
pub fn spoken(text: &str) -> String {
    let (mut said, mut from) = (String::new(), Some(0));
    for (at, _) in text.match_indices('<') {
        let tag = |tags: [&'static str; 2]| {
            tags.into_iter()
                .find(|it| text.get(at..at + it.len()).is_some_and(|x| x.eq_ignore_ascii_case(it)))
        };
        if tag(["<think>", "<thinking>"]).is_some() {
            said.push_str(from.take().map_or("", |from| &text[from..at]));
        } else if let Some(closing) = tag(["</think>", "</thinking>"]) {
            if from.is_some() {
                said.clear();
            }
            from = Some(at + closing.len());
        }
    }
    said + from.map_or("", |from| &text[from..])
}
