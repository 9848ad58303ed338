//! Which processes stem from a keeper, even where their parents have ended.

use super::processes::Process;

pub(super) struct Family {
    /// It leads a session.
    keeper: u32,
    /// The members at the last look, each with its start.
    known: Vec<(u32, u64)>,
}

impl Family {
    pub fn of(keeper: u32) -> Self {
        Self { keeper, known: Vec::new() }
    }

    /// Without the keeper. Its own children come first.
    pub fn members(&mut self, table: &[Process]) -> Vec<u32> {
        let (mut found, mut others): (Vec<&Process>, Vec<&Process>) =
            table.iter().filter(|it| it.id != self.keeper).partition(|it| it.parent == self.keeper);
        found.extend(
            others
                .extract_if(.., |it| it.session == self.keeper || self.known.contains(&(it.id, it.started))),
        );
        let mut next = 0;
        while let Some(&&Process { id, .. }) = found.get(next) {
            found.extend(others.extract_if(.., |it| it.parent == id || it.session == id));
            next += 1;
        }
        self.known = found.iter().map(|it| (it.id, it.started)).collect();
        found.iter().map(|it| it.id).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::processes::State;
    use super::*;

    const KEEPER: u32 = 10;

    /// Each row is an id, its parent, its session and its start.
    fn table(rows: &[(u32, u32, u32, u64)]) -> Vec<Process> {
        let process =
            |&(id, parent, session, started)| Process { id, parent, session, started, state: State::Alive };
        [(1, 0, 1, 0), (KEEPER, 1, KEEPER, 1), (50, 1, 50, 1)].iter().chain(rows).map(process).collect()
    }

    #[test]
    fn an_orphan_is_known_by_its_session_and_its_children_by_it() {
        let rows = table(&[(13, 12, 13, 4), (12, 1, KEEPER, 3), (14, 1, 13, 5)]);
        assert_eq!(Family::of(KEEPER).members(&rows), [12, 13, 14]);
    }

    #[test]
    fn an_orphan_that_left_the_session_is_remembered_until_its_id_is_given_anew() {
        let mut family = Family::of(KEEPER);
        assert_eq!(family.members(&table(&[(11, KEEPER, KEEPER, 2), (12, 11, 12, 3)])), [11, 12]);
        assert_eq!(family.members(&table(&[(12, 1, 12, 3)])), [12]);
        assert_eq!(family.members(&table(&[(12, 1, 12, 9)])), [0; 0]);
    }
}
