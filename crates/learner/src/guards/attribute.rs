//! Attributes: the sums of small multiples of inputs that guards compare with a threshold.

use alchemist_term::{Number, Relation};
use itertools::Itertools;
use num_integer::{Integer, binomial};

use crate::{Guard, Plane, simple};

/// A direction in the space of inputs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Attribute {
    /// Inputs in order, with coprime integer coefficients of which the first is positive.
    pub terms: Vec<(usize, f64)>,
    /// A likely threshold: where two leaves meet, or where a known guard has its own.
    pub bend: Option<Number>,
}

impl Attribute {
    /// The direction of `terms`, which have integer coefficients, unless all are 0.
    pub fn new(terms: impl IntoIterator<Item = (usize, i64)>) -> Option<Attribute> {
        let terms: Vec<_> = terms.into_iter().filter(|&(_, factor)| factor != 0).collect();
        let common =
            terms.iter().fold(0, |common, (_, factor)| common.gcd(factor)) * terms.first()?.1.signum();
        let terms = terms.into_iter().map(|(input, factor)| (input, (factor / common) as f64)).collect();
        Some(Attribute { terms, bend: None })
    }

    /// The direction in which `form` grows, if floats can hold it.
    pub fn along(form: &Plane) -> Option<Attribute> {
        let content = form.content();
        let word =
            |factor: &Number| (factor / &content).to_i64().filter(|word| word.unsigned_abs() < 1 << 50);
        let terms = form.terms().iter().map(|(input, factor)| Some((*input, word(factor)?)));
        Attribute::new(terms.collect::<Option<Vec<_>>>()?)
    }

    /// The direction across the place where `form` is 0. A continuous function bends only where the
    /// difference of two leaves is.
    pub fn across(form: &Plane) -> Option<Attribute> {
        let mut attribute = Attribute::along(form)?;
        let scale = Number::from(attribute.terms[0].1 as i64) / &form.terms()[0].1;
        attribute.bend = Some(-scale * &form.constant);
        Some(attribute)
    }

    pub fn form(&self) -> Plane {
        Plane::new(self.terms.iter().map(|&(input, factor)| (input, (factor as i64).into())), Number::ZERO)
    }

    /// About the bits that it takes to write the attribute down.
    pub fn cost(&self) -> f64 {
        self.terms.iter().map(|(_, factor)| 4.0 + 2.0 * factor.abs().log2()).sum()
    }

    /// The attributes that differ from this one by 1 in one coefficient, or from its double.
    pub fn neighbours(&self, inputs: usize) -> impl Iterator<Item = Attribute> {
        let steps = (0..inputs).cartesian_product([(1, 1), (1, -1), (2, 1), (2, -1)]);
        steps.filter_map(move |(changed, (scale, step))| {
            let mut factors = vec![0; inputs];
            self.terms.iter().for_each(|&(input, factor)| factors[input] = scale * factor as i64);
            factors[changed] += step;
            Attribute::new(factors.into_iter().enumerate())
        })
    }

    /// The simplest guard that holds up to the value `low` and fails from `high` on.
    pub fn cut(&self, low: &Number, high: &Number) -> Option<Guard> {
        let is_likely = |bend: &Number| (low..=high).contains(&bend);
        let threshold = self.bend.clone().filter(is_likely).unwrap_or_else(|| simple::between(low, high));
        let relation = if &threshold == high { Relation::Lt } else { Relation::Le };
        (low < high).then(|| Guard { form: self.form().shifted(&-threshold), relation })
    }
}

/// All attributes with small coefficients, in levels under a growing bound. A level is made when it
/// is first asked for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Levels(Vec<Vec<Attribute>>);

/// Past this many attributes in a level, a linear program finds a guard sooner.
const LARGEST_LEVEL: u128 = 25_000;

impl Levels {
    /// Level 0 is the inputs themselves.
    pub fn get(&mut self, level: usize, inputs: usize) -> Option<&[Attribute]> {
        while self.0.len() <= level {
            let (support, bound) = *bounds(inputs).get(self.0.len())?;
            let factors = (-bound..=bound).filter(|&factor| factor != 0);
            let vectors = std::iter::repeat_n(factors, support).multi_cartesian_product().filter(|vector| {
                let is_coprime = vector.iter().fold(0, |common, factor| factor.gcd(&common)) == 1;
                vector[0] > 0 && is_coprime && vector.iter().any(|factor| factor.abs() == bound)
            });
            let choices = (0..inputs).combinations(support).cartesian_product(vectors.collect_vec());
            self.0.push(
                choices.filter_map(|(read, vector)| Attribute::new(read.into_iter().zip(vector))).collect(),
            );
        }
        Some(&self.0[level])
    }
}

/// For each level, the number of inputs that an attribute reads and its largest coefficient. Levels
/// with fewer attributes come first, as a guard among them is less likely to fit by chance.
fn bounds(inputs: usize) -> Vec<(usize, i64)> {
    let count = |&(support, bound): &(usize, i64)| {
        binomial(inputs as u128, support as u128) * (2 * bound as u128).pow(support as u32) / 2
    };
    let all = (1..=inputs.min(6)).cartesian_product(1..=5);
    let small =
        all.filter(|&(support, bound)| if support == 1 { bound == 1 } else { support as i64 * bound <= 10 });
    small
        .filter(|level| level.0 == 1 || count(level) <= LARGEST_LEVEL)
        .sorted_by_key(|level| (level.0 > 1, count(level)))
        .collect()
}
