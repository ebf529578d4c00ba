//! The operations in f64, straight from their definitions.

use texfetch::AddressMode;
use texfetch::ops::{Interpolation, Options};

use crate::picture::{Picture, positions};

fn kernel(interpolation: Interpolation, offset: f64) -> f64 {
    let d = offset.abs();
    match interpolation {
        Interpolation::Nearest => f64::from(-0.5 < offset && offset <= 0.5),
        Interpolation::Linear => (1.0 - d).max(0.0),
        Interpolation::Cubic if d < 1.0 => 1.5 * d.powi(3) - 2.5 * d * d + 1.0,
        Interpolation::Cubic if d < 2.0 => -0.5 * d.powi(3) + 2.5 * d * d - 4.0 * d + 2.0,
        Interpolation::Cubic => 0.0,
    }
}

fn address(mode: AddressMode, index: i64, size: i64) -> Option<i64> {
    match mode {
        AddressMode::Border => (0..size).contains(&index).then_some(index),
        AddressMode::Clamp => Some(index.clamp(0, size - 1)),
        AddressMode::Wrap => Some(index.rem_euclid(size)),
        AddressMode::Mirror if index.div_euclid(size) % 2 == 0 => Some(index.rem_euclid(size)),
        AddressMode::Mirror => Some(size - 1 - index.rem_euclid(size)),
    }
}

/// The channels at `position`, with the filter `widths` times as wide along each axis.
fn filtered(picture: &Picture, position: [f64; 3], widths: [f64; 3], options: &Options) -> Vec<f64> {
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        let (centre, width, size) = (position[axis], widths[axis], picture.size[axis].into());
        let indexes = (centre - 2.0 * width).floor() as i64..=(centre + 2.0 * width).ceil() as i64;
        let taps = indexes.map(|index| (index, kernel(options.interpolation, (index as f64 - centre) / width)));
        let taps: Vec<_> = taps.filter(|&(_, weight)| weight != 0.0).collect();
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        let placed = |&(index, weight): &(i64, f64)| (address(options.address.unwrap(), index, size), weight / total);
        taps.iter().map(placed).collect::<Vec<_>>()
    });
    let (channels, [width, height, _]) = (picture.format.channels() as usize, picture.size.map(i64::from));
    let mut sums = vec![0.0; channels];
    for ((z, y), x) in
        zs.iter().flat_map(|z| ys.iter().map(move |y| (z, y))).flat_map(|zy| xs.iter().map(move |x| (zy, x)))
    {
        let value = |channel: usize| match (x.0, y.0, z.0) {
            (Some(x), Some(y), Some(z)) => picture.value(((z * height + y) * width + x) as usize * channels + channel),
            _ => options.border[channel].into(),
        };
        for (channel, sum) in sums.iter_mut().enumerate() {
            let alpha = if options.alpha && channel + 1 < channels { value(channels - 1) } else { 1.0 };
            *sum += x.1 * y.1 * z.1 * value(channel) * alpha;
        }
    }
    if let Some((&mut alpha, colours)) = sums.split_last_mut().filter(|_| options.alpha) {
        colours.iter_mut().for_each(|colour| *colour = if alpha > 0.0 { *colour / alpha } else { 0.0 });
    }
    sums
}

pub fn remap(picture: &Picture, points: impl IntoIterator<Item = [f64; 3]>, options: &Options) -> Vec<f64> {
    points.into_iter().flat_map(|point| filtered(picture, point, [1.0; 3], options)).collect()
}

/// Where a matrix of 6, 9, 12 or 16 numbers maps each pixel of `size` to.
pub fn mapped(matrix: &[f64], size: [u32; 3]) -> Vec<[f64; 3]> {
    let rank = if matrix.len() < 12 { 2 } else { 3 };
    let point = |at: [f64; 3]| {
        let dot = |row: &[f64]| row[rank] + (0..rank).map(|axis| row[axis] * at[axis]).sum::<f64>();
        let rows: Vec<_> = matrix.chunks(rank + 1).map(dot).collect();
        [0, 1, 2].map(|axis| if axis < rank { rows[axis] / rows.get(rank).unwrap_or(&1.0) } else { at[2] })
    };
    positions(size).map(point).collect()
}

pub fn resize(picture: &Picture, size: [u32; 3], options: &Options) -> Vec<f64> {
    let (from, to) = (picture.size.map(f64::from), size.map(f64::from));
    let is_nearest = options.interpolation == Interpolation::Nearest;
    let widths = [0, 1, 2].map(|axis| if is_nearest { 1.0 } else { (from[axis] / to[axis]).max(1.0) });
    let centre = |at: [f64; 3]| [0, 1, 2].map(|axis| (at[axis] + 0.5) * from[axis] / to[axis] - 0.5);
    positions(size).flat_map(|at| filtered(picture, centre(at), widths, options)).collect()
}
