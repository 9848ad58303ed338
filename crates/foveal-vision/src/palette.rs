//! A picture in 256 colours. A screen is mostly a few flat ones, so counting them keeps those exact, and is many
//! times quicker than the general quantiser that the GIF encoder offers.

use crate::picture::{Picture, Rgb};

/// An even spread, so that a small mark in a rare colour still has one near it.
const LEVELS: [u8; 5] = [0, 64, 128, 192, 255];
const BINS: usize = 1 << 15;

fn bin([red, green, blue]: Rgb) -> usize {
    usize::from(red >> 3) << 10 | usize::from(green >> 3) << 5 | usize::from(blue >> 3)
}

/// Returns the palette, and each pixel's index in it.
pub(crate) fn indexed(picture: &Picture) -> (Vec<Rgb>, Vec<u8>) {
    let mut sums = vec![(0_u64, [0_u64; 3]); BINS];
    for &pixel in picture.rows().flatten() {
        let (count, sum) = &mut sums[bin(pixel)];
        *count += 1;
        sum.iter_mut().zip(pixel).for_each(|(sum, channel)| *sum += u64::from(channel));
    }
    let mean = |bin: usize| sums[bin].1.map(|sum| (sum / sums[bin].0) as u8);
    let mut used: Vec<usize> = (0..BINS).filter(|&bin| sums[bin].0 > 0).collect();
    used.sort_by_key(|&bin| std::cmp::Reverse(sums[bin].0));

    let mut palette: Vec<Rgb> =
        (0..125).map(|at| [at / 25, at / 5 % 5, at % 5].map(|it| LEVELS[it])).collect();
    palette.extend(used.iter().take(256 - palette.len()).map(|&bin| mean(bin)));
    let mut places = vec![0; BINS];
    for bin in used {
        let colour = mean(bin);
        let distance =
            |other: Rgb| (0..3).map(|c| u32::from(colour[c].abs_diff(other[c])).pow(2)).sum::<u32>();
        places[bin] = (0..palette.len()).min_by_key(|&at| distance(palette[at])).unwrap_or_default() as u8;
    }
    (palette, picture.rows().flatten().map(|&pixel| places[bin(pixel)]).collect())
}
