//! Finds the connected pieces of ink, such as letters. Borders and rules are left out.

use foveal_vision::{Area, Picture};

use super::grounds::{Grounds, Run};
use super::{Scale, Sets, contrast};

/// Anything fainter is a shadow, or the noise of compression.
pub const FAINTEST_INK: u8 = 24;
const WIDEST_BORDER: i32 = 5;
const SHORTEST_RULE: i32 = 36;
const TALLEST_MARK: i32 = 160;

#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub area: Area,
    pub ground: usize,
    pixels: i64,
    /// Those of its pixels that have another ground on their left than on their right.
    dividing_pixels: i64,
}

/// Returns the runs of ink in each row.
fn pieces_of(picture: &Picture, grounds: &Grounds, scale: Scale) -> Vec<Mark> {
    let mut pieces = Vec::new();
    for y in 0..picture.height() as i32 {
        let (runs, row) = (grounds.row(y), picture.row(y));
        let mut at = 0;
        for stretch in runs.chunk_by(|a, b| a.ground.is_some() == b.ground.is_some()) {
            let (start, end) = (stretch[0].start, stretch[stretch.len() - 1].end);
            let side = |run: Option<&Run>, x: i32| Some((run?.ground? as usize, row[x as usize]));
            let (left, right) = (side(runs[..at].last(), start - 1), side(runs.get(at + stretch.len()), end));
            at += stretch.len();
            let Some((left, right)) =
                left.or(right).zip(right.or(left)).filter(|_| stretch[0].ground.is_none())
            else {
                continue;
            };
            let divides = left.0 != right.0;
            if divides && end - start <= scale.of(WIDEST_BORDER) {
                continue;
            }
            let is_ink =
                |pixel: &[u8; 3]| contrast(*pixel, left.1).min(contrast(*pixel, right.1)) >= FAINTEST_INK;
            let mut x = start;
            for part in row[start as usize..end as usize].chunk_by(|a, b| is_ink(a) == is_ink(b)) {
                let area = Area::new(x, y, part.len() as i32, 1);
                x = area.right;
                if is_ink(&part[0]) && area.width() < scale.of(SHORTEST_RULE) {
                    let pixels = area.pixels();
                    pieces.push(Mark {
                        area,
                        ground: right.0,
                        pixels,
                        dividing_pixels: pixels * i64::from(divides),
                    });
                }
            }
        }
    }
    pieces
}

/// Joins each piece with those in the row above that it `touches`.
fn connect(pieces: &[Mark], touches: impl Fn(Area, Area) -> bool) -> Sets {
    let (mut sets, mut above) = (Sets::default(), 0);
    for (own, Mark { area, .. }) in pieces.iter().enumerate() {
        sets.add();
        above += pieces[above..own]
            .iter()
            .take_while(|it| (it.area.bottom, it.area.right) < (area.top, area.left))
            .count();
        let near = (above..own)
            .take_while(|&at| pieces[at].area.bottom == area.top && pieces[at].area.left <= area.right);
        near.filter(|&at| touches(pieces[at].area, *area)).for_each(|at| sets.join(own, at));
    }
    sets
}

fn without_upright_rules(pieces: Vec<Mark>, scale: Scale) -> Vec<Mark> {
    let mut columns =
        connect(&pieces, |a, b| (a.left, a.right) == (b.left, b.right) && a.width() <= scale.of(3));
    let mut heights = vec![0; pieces.len()];
    (0..pieces.len()).for_each(|at| heights[columns.root(at)] += 1);
    (0..pieces.len())
        .filter(|&at| heights[columns.root(at)] < scale.of(SHORTEST_RULE))
        .map(|at| pieces[at])
        .collect()
}

pub fn find(picture: &Picture, grounds: &Grounds, scale: Scale) -> Vec<Mark> {
    let mut pieces = without_upright_rules(pieces_of(picture, grounds, scale), scale);
    let mut sets = connect(&pieces, |_, _| true);
    for at in 0..pieces.len() {
        let (root, piece) = (sets.root(at), pieces[at]);
        if root != at {
            let whole = &mut pieces[root];
            if piece.dividing_pixels == 0 && whole.dividing_pixels == whole.pixels {
                whole.ground = piece.ground;
            }
            whole.area = whole.area.union(piece.area);
            whole.pixels += piece.pixels;
            whole.dividing_pixels += piece.dividing_pixels;
        }
    }
    let is_kept =
        |it: &Mark| it.dividing_pixels * 2 <= it.pixels && it.area.height() <= scale.of(TALLEST_MARK);
    (0..pieces.len()).filter(|&at| sets.root(at) == at).map(|at| pieces[at]).filter(is_kept).collect()
}
