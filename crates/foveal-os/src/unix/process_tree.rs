//! Finds a supervisor's descendants, even those whose parents have ended.

use super::processes::Process;

pub(super) struct ProcessTree {
    /// The supervisor is a session leader, so its id is also the session's.
    supervisor: u32,
    /// The id and start time of each descendant that the last call found.
    known: Vec<(u32, u64)>,
}

impl ProcessTree {
    pub fn of(supervisor: u32) -> Self {
        Self { supervisor, known: Vec::new() }
    }

    /// Returns the descendants, with the supervisor's own children first.
    pub fn members(&mut self, table: &[Process]) -> Vec<u32> {
        let (mut found, mut others): (Vec<&Process>, Vec<&Process>) =
            table.iter().filter(|it| it.id != self.supervisor).partition(|it| it.parent == self.supervisor);
        found.extend(
            others.extract_if(.., |it| {
                it.session == self.supervisor || self.known.contains(&(it.id, it.started))
            }),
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

    const LEADER: u32 = 10;

    /// Each row is an id, its parent, its session and its start.
    fn table(rows: &[(u32, u32, u32, u64)]) -> Vec<Process> {
        let process =
            |&(id, parent, session, started)| Process { id, parent, session, started, state: State::Alive };
        [(1, 0, 1, 0), (LEADER, 1, LEADER, 1), (50, 1, 50, 1)].iter().chain(rows).map(process).collect()
    }

    #[test]
    fn an_orphan_is_known_by_its_session_and_its_children_by_it() {
        let rows = table(&[(13, 12, 13, 4), (12, 1, LEADER, 3), (14, 1, 13, 5)]);
        assert_eq!(ProcessTree::of(LEADER).members(&rows), [12, 13, 14]);
    }

    #[test]
    fn an_orphan_that_left_the_session_is_remembered_until_its_id_is_given_anew() {
        let mut tree = ProcessTree::of(LEADER);
        assert_eq!(tree.members(&table(&[(11, LEADER, LEADER, 2), (12, 11, 12, 3)])), [11, 12]);
        assert_eq!(tree.members(&table(&[(12, 1, 12, 3)])), [12]);
        assert_eq!(tree.members(&table(&[(12, 1, 12, 9)])), [0; 0]);
    }
}
