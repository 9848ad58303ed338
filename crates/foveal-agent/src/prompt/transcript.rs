//! A conversation that only grows at its end, so that a vendor's cache has nearly all of each request. Old pictures and
//! old turns are dropped in batches, since each such change costs a whole request at the full price.

use foveal_model::Message;

const MOST_VIEWS: usize = 13;
const VIEWS_KEPT: usize = 3;
const MOST_TURNS: usize = 60;

/// Messages, and an estimate of their tokens.
#[derive(Clone, Default)]
pub struct Counted {
    pub messages: Vec<Message>,
    pub tokens: u64,
}

struct Exchange {
    asked: Counted,
    /// What stands for `asked` once its picture and its elements are out of date.
    brief: Option<Counted>,
    reply: Counted,
}

#[derive(Default)]
pub struct Transcript(Vec<Exchange>);

impl Transcript {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a turn's messages, and returns the conversation, within `room` tokens if that can be. `restart` stands for
    /// the turns that are dropped, and for the results of their last calls.
    pub fn ask(&mut self, asked: Counted, brief: Counted, restart: Counted, room: u64) -> Counted {
        self.0.push(Exchange { asked, brief: Some(brief), reply: Counted::default() });
        if self.0.iter().filter(|it| it.brief.is_some()).count() > MOST_VIEWS {
            self.keep_views(VIEWS_KEPT);
        }
        if self.tokens() > room {
            self.keep_views(1);
        }
        // The last two exchanges always stay, since the results in one answer the calls in the other.
        while self.0.len() > 2 && (self.0.len() > MOST_TURNS || self.tokens() > room) {
            self.0.drain(..(self.0.len() - 1) / 2);
            (self.0[0].asked, self.0[0].brief) = (restart.clone(), None);
        }
        let messages = self.0.iter().flat_map(|it| [&it.asked, &it.reply]).flat_map(|it| it.messages.clone());
        Counted { messages: messages.collect(), tokens: self.tokens() }
    }

    pub fn answer(&mut self, reply: Message, tokens: u64) {
        self.0
            .last_mut()
            .into_iter()
            .for_each(|it| it.reply = Counted { messages: vec![reply.clone()], tokens });
    }

    fn keep_views(&mut self, count: usize) {
        for exchange in self.0.iter_mut().rev().skip(count) {
            exchange.brief.take().into_iter().for_each(|brief| exchange.asked = brief);
        }
    }

    fn tokens(&self) -> u64 {
        self.0.iter().map(|it| it.asked.tokens + it.reply.tokens).sum()
    }
}
