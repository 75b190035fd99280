//! The smallest affine space that holds some points.

use alchemist_term::Number;

use crate::Plane;

/// An affine hull, as the planes that are 0 all over it.
#[derive(Debug, Clone)]
pub struct Hull {
    equations: Vec<Plane>,
}

impl Hull {
    /// The hull of one point.
    pub fn of(point: &[Number]) -> Hull {
        let equation = |(input, value): (usize, &Number)| Plane::variable(input).shifted(&-value);
        Hull { equations: point.iter().enumerate().map(equation).collect() }
    }

    /// Independent planes that are 0 just on the hull.
    pub fn equations(&self) -> &[Plane] {
        &self.equations
    }

    /// Widens the hull to hold `point`, by one dimension if it does not already.
    pub fn add(&mut self, point: &[Number]) {
        // Giving up the shortest broken equation keeps the others short.
        let broken = self.equations.iter().enumerate().filter(|(_, equation)| !equation.at(point).is_zero());
        let Some((position, _)) = broken.min_by_key(|(_, equation)| equation.terms().len()) else { return };
        let pivot = self.equations.remove(position);
        let excess = pivot.at(point);
        for equation in &mut self.equations {
            *equation = equation.plus_multiple(&(-equation.at(point) / &excess), &pivot);
        }
    }
}
