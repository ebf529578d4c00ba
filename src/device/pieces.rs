//! Walks through a 3D box in smaller boxes: slices of a launch, and pieces of a copy.

/// A cursor that hands out whole layers where it can, else whole rows, else part of a row.
pub(crate) struct Pieces {
    size: [u64; 3],
    at: [u64; 3],
}

impl Pieces {
    pub fn new(size: [u64; 3]) -> Self {
        Self { size, at: [0; 3] }
    }

    /// Where the next piece starts, if there is one.
    pub fn position(&self) -> Option<[u64; 3]> {
        (self.at[2] < self.size[2] && !self.size.contains(&0)).then_some(self.at)
    }

    /// The size of the next piece, given how many columns, whole rows and whole layers would fit.
    pub fn take(&mut self, [columns, rows, layers]: [u64; 3]) -> [u64; 3] {
        let ([width, height, depth], [x, y, z]) = (self.size, self.at);
        let (whole_rows, whole_layers) = (x == 0 && columns >= width && rows > 0, y == 0 && rows >= height);
        let (axis, piece) = match (whole_rows, whole_layers && layers > 0) {
            (true, true) => (2, [width, height, layers.min(depth - z)]),
            (true, false) => (1, [width, rows.min(height - y), 1]),
            (false, _) => (0, [columns.clamp(1, width - x), 1, 1]),
        };
        self.at[axis] += piece[axis];
        for axis in axis..2 {
            if self.at[axis] == self.size[axis] {
                self.at[axis] = 0;
                self.at[axis + 1] += 1;
            }
        }
        piece
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_the_box_once_and_in_order() {
        let size = [5, 4, 3];
        for most in 1..70 {
            let (mut pieces, mut covered) = (Pieces::new(size), 0);
            while let Some([x, y, z]) = pieces.position() {
                assert_eq!(x + 5 * y + 20 * z, covered);
                let count: u64 = pieces.take([most, most / 5, most / 20]).iter().product();
                assert!(count <= most);
                covered += count;
            }
            assert_eq!(covered, 60);
        }
    }
}
