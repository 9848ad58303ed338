//! Measures how far a model's answers are from their targets under one coordinate convention.

use foveal_model::{Coords, VisionProfile};

use super::target::{SIDE, Target};

pub struct TargetAnswer {
    pub target: Target,
    pub answer: Option<[f64; 2]>,
    /// The reply was neither cut off nor refused.
    pub is_whole: bool,
}

impl TargetAnswer {
    pub fn is_in_fractions(&self) -> bool {
        self.answer.is_some_and(|it| it.iter().all(|number| (0.0..=1.0).contains(number)))
    }
}

pub struct Fit {
    pub coords: Coords,
    pub is_swapped: bool,
    /// In pixels, one for each answer that could be read.
    errors: Vec<f64>,
    pub hits: usize,
}

impl Fit {
    pub fn of(model: &str, trials: &[TargetAnswer], coords: Coords, is_swapped: bool) -> Self {
        let vision = VisionProfile::of(model, Some(coords));
        let miss = |trial: &TargetAnswer| {
            let (Target { size, centre, .. }, [a, b]) = (trial.target, trial.answer?);
            let is_fraction = coords == Coords::Norm && trial.is_in_fractions();
            let extent = if is_fraction { [1.0; 2] } else { vision.extent(vision.enlarged(size)) };
            let (answer, sides) = (if is_swapped { [b, a] } else { [a, b] }, [size.width, size.height]);
            Some([0, 1].map(|axis| answer[axis] / extent[axis] * f64::from(sides[axis]) - centre[axis]))
        };
        let misses: Vec<[f64; 2]> = trials.iter().filter_map(miss).collect();
        let hits = misses.iter().filter(|miss| miss.iter().all(|it| it.abs() <= SIDE / 2.0)).count();
        Self { coords, is_swapped, errors: misses.iter().map(|[x, y]| x.hypot(*y)).collect(), hits }
    }

    /// Returns the median error, which is infinite if no answer could be read.
    pub fn median(&self) -> f64 {
        let mut sorted = self.errors.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() / 2).map_or(f64::INFINITY, |it| it.midpoint(sorted[(sorted.len() - 1) / 2]))
    }

    pub fn worst(&self) -> f64 {
        self.errors.iter().copied().fold(0.0, f64::max)
    }

    /// Whether its lead over `other` is more than two standard errors, and so not just the model's scatter.
    pub fn clearly_beats(&self, other: &Self) -> bool {
        // A wild answer says nothing about a difference of a few pixels.
        let pairs = self.errors.iter().zip(&other.errors).filter(|(ours, theirs)| ours.min(**theirs) < SIDE);
        let leads: Vec<f64> = pairs.map(|(ours, theirs)| theirs - ours).collect();
        let count = leads.len() as f64;
        let mean = leads.iter().sum::<f64>() / count;
        let variance = leads.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        leads.len() > 2 && mean > 2.0 * (variance / count).sqrt()
    }
}
