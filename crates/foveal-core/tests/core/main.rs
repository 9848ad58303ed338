//! Tests of core: small trees for the rules, and seeded property tests for the rest.

mod arbitrary;
mod recording;
mod screen;
mod sheet;

mod budgets;
mod changes;
mod domains;
mod focus;
mod frame;
mod geometry;
mod keys;
mod matching;
mod odd_trees;
mod outline;
mod overlays;
mod parsers;
mod render;
mod secrets;
mod ties;
