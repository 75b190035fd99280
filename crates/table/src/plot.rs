//! A rule as a picture: its graph over one input, or its regions over two.

use std::ops::Range;

use alchemist_learner::{Decision, Guard, Hypothesis, Plane};
use alchemist_term::Relation;
use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::text::counted;
use crate::{Rule, piece};

const WIDTH: u32 = 760;
const CHART_HEIGHT: u32 = 460;
const LINE_HEIGHT: i32 = 22;
const FONT: (&str, u32) = ("sans-serif", 16);
/// More points than this hide each other, and only make the file large.
const MOST_POINTS: usize = 2000;
/// Colours that stay apart for most colour-blind readers. Exceptions are black.
const COLOURS: [u32; 9] =
    [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x6a3d9a, 0x999933, 0x882255];

/// Why a rule cannot be drawn.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlotError {
    /// The rule reads this many inputs.
    #[error("a plot shows one or two inputs, and the rule reads {0}")]
    TooManyInputs(usize),
    /// Floats cannot hold the table's numbers, or cannot tell them apart.
    #[error("the numbers are too large to plot")]
    OutOfRange,
    /// What the drawing library said.
    #[error("cannot draw the plot: {0}")]
    Drawing(String),
}

impl<E: std::error::Error + Send + Sync> From<DrawingAreaErrorKind<E>> for PlotError {
    fn from(error: DrawingAreaErrorKind<E>) -> PlotError {
        PlotError::Drawing(error.to_string())
    }
}

type Point = (f64, f64);
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The columns along the two axes. The second may be the output.
struct View<'a> {
    rule: &'a Rule<'a>,
    columns: [usize; 2],
}

impl Rule<'_> {
    /// The points and pieces of a rule that reads one input, or the regions of one that reads two.
    pub fn to_svg(&self) -> Result<String, PlotError> {
        let mut read = Vec::new();
        let guards = self
            .hypothesis
            .map(&mut |guard| read.extend(inputs_of(&guard.form)), &mut |leaf| inputs_of(leaf));
        read.extend(guards.leaves().into_iter().flatten());
        let output = self.table.input_names().len();
        let columns = match read.into_iter().sorted().dedup().collect_vec()[..] {
            _ if output == 2 => [0, 1],
            [] => [0, output],
            [only] => [only, output],
            [first, second] => [first, second],
            ref more => return Err(PlotError::TooManyInputs(more.len())),
        };
        let (view, key, mut svg) = (View { rule: self, columns }, self.key(), String::new());
        // Without font metrics, half an em a letter is a safe guess.
        let longest = key.iter().map(|line| line.chars().count()).max().unwrap_or(0) as u32;
        let size = (
            WIDTH.max(130 + longest * FONT.1 * 9 / 20),
            CHART_HEIGHT + (key.len() as u32 + 1) * LINE_HEIGHT as u32,
        );
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (chart, legend) = canvas.split_vertically(CHART_HEIGHT);
        view.draw(&chart)?;
        for (place, line) in key.into_iter().enumerate() {
            let middle = LINE_HEIGHT * place as i32 + LINE_HEIGHT / 2;
            match place < self.counts.len() {
                true => legend
                    .draw(&Rectangle::new([(84, middle - 6), (96, middle + 6)], colour(place).filled()))?,
                false => legend.draw(&Cross::new((90, middle), 4, BLACK.stroke_width(2)))?,
            }
            legend.draw(&Text::new(line, (106, middle - 6), FONT))?;
        }
        canvas.present()?;
        drop((canvas, chart, legend));
        Ok(svg)
    }

    /// A line for each piece, then one for the exceptions.
    fn key(&self) -> Vec<String> {
        let name = self.table.output_name();
        let pieces =
            self.cases().into_iter().map(|[formula, condition]| format!("{name} = {formula} {condition}"));
        pieces
            .chain((!self.exceptions.is_empty()).then(|| counted(self.exceptions.len(), "exception")))
            .collect()
    }
}

fn inputs_of(plane: &Plane) -> Vec<usize> {
    plane.terms().iter().map(|(input, _)| *input).collect()
}

fn colour(piece: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[piece % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

impl View<'_> {
    fn draw(&self, area: &Area) -> Result<(), PlotError> {
        let (Rule { table, hypothesis, exceptions, .. }, pieces) = (self.rule, self.rule.pieces());
        let (across, up) = (self.range(|point| point.0)?, self.range(|point| point.1)?);
        let frame = vec![
            (across.start, up.start),
            (across.end, up.start),
            (across.end, up.end),
            (across.start, up.end),
        ];
        let mut builder = ChartBuilder::on(area);
        let mut chart =
            builder.margin(16).x_label_area_size(48).y_label_area_size(76).build_cartesian_2d(across, up)?;
        let [x_name, y_name] = self.columns.map(|column| &table.names[column]);
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(x_name)
            .y_desc(y_name)
            .label_style(FONT)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;

        let mut cells = Vec::new();
        self.divide(hypothesis, frame.clone(), &mut cells);
        for (plane, cell) in cells {
            let colour = colour(piece::position(&pieces, plane));
            if self.columns[1] < table.input_names().len() {
                chart.draw_series([Polygon::new(cell.clone(), colour.mix(0.22))])?;
                // An equation's region has no area to fill.
                if cell.iter().all(|corner| corner == &cell[0] || corner == &cell[1]) {
                    chart.draw_series([PathElement::new(cell, colour.stroke_width(2))])?;
                }
            } else if let Some((left, right)) = cell.iter().map(|corner| corner.0).minmax().into_option() {
                let graph = [left, right].map(|x| (x, self.value(plane, (x, 0.0)))).to_vec();
                let graph =
                    clipped(&clipped(&graph, |point| point.1 - frame[2].1), |point| frame[0].1 - point.1);
                chart.draw_series([PathElement::new(graph, colour.stroke_width(2))])?;
            }
        }
        let fitting = (0..table.len()).filter(|row| exceptions.binary_search(row).is_err()).collect_vec();
        let radius = if fitting.len() > 300 { 2 } else { 4 };
        chart.draw_series(some_of(&fitting).into_iter().map(|row| {
            let colour = colour(piece::position(&pieces, table.leaf(hypothesis, row)));
            Circle::new(self.point(row), radius, colour.filled())
        }))?;
        chart.draw_series(
            some_of(exceptions).into_iter().map(|row| Cross::new(self.point(row), 4, BLACK.stroke_width(2))),
        )?;
        Ok(())
    }

    fn point(&self, row: usize) -> Point {
        let table = self.rule.table;
        self.columns.map(|column| table.cells[row * table.names.len() + column].to_f64()).into()
    }

    /// The values of a coordinate, with a margin.
    fn range(&self, coordinate: fn(Point) -> f64) -> Result<Range<f64>, PlotError> {
        let values = (0..self.rule.table.len()).map(|row| coordinate(self.point(row)));
        let (low, high) = values.minmax().into_option().unwrap_or_default();
        let size = low.abs().max(high.abs());
        let margin = if low < high { (high - low) * 0.03 } else { size.max(1.0) };
        let is_drawable = size < 1e100 && margin > (size * 1e-12).max(1e-100);
        is_drawable.then_some(low - margin..high + margin).ok_or(PlotError::OutOfRange)
    }

    fn value(&self, plane: &Plane, (x, y): Point) -> f64 {
        let factor =
            |axis: usize| plane.coefficient(self.columns[axis]).map_or(0.0, |factor| factor.to_f64());
        plane.constant.to_f64() + factor(0) * x + factor(1) * y
    }

    /// Cuts the convex `polygon` into cells, each with the leaf that `node` chooses there.
    fn divide<'h>(
        &self,
        node: &'h Hypothesis,
        mut polygon: Vec<Point>,
        cells: &mut Vec<(&'h Plane, Vec<Point>)>,
    ) {
        match node {
            _ if polygon.len() < 2 => {}
            Decision::Leaf(plane) => cells.push((plane, polygon)),
            Decision::Branch { test, then, otherwise } => {
                for literal in test {
                    self.divide(otherwise, self.side(&polygon, &literal.guard, !literal.positive), cells);
                    polygon = self.side(&polygon, &literal.guard, literal.positive);
                }
                self.divide(then, polygon, cells);
            }
        }
    }

    /// The part of `polygon` where `guard` has the truth `holds`.
    fn side(&self, polygon: &[Point], guard: &Guard, holds: bool) -> Vec<Point> {
        let height = |point| self.value(&guard.form, point);
        match (guard.relation, holds) {
            (Relation::Eq, false) => polygon.to_vec(),
            (Relation::Eq, true) => {
                edges(polygon).filter_map(|(from, to)| crossing(from, to, height)).collect()
            }
            (_, true) => clipped(polygon, height),
            (_, false) => clipped(polygon, |point| -height(point)),
        }
    }
}

fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().circular_tuple_windows()
}

/// Where the affine function `height` changes sign between two points.
fn crossing(from: Point, to: Point, height: impl Fn(Point) -> f64) -> Option<Point> {
    let (start, end) = (height(from), height(to));
    let share = start / (start - end);
    ((start <= 0.0) != (end <= 0.0))
        .then_some((from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)))
}

/// The part of `polygon` where `height` is not positive (Sutherland and Hodgman).
fn clipped(polygon: &[Point], height: impl Fn(Point) -> f64) -> Vec<Point> {
    let kept = |(from, to)| [(height(from) <= 0.0).then_some(from), crossing(from, to, &height)];
    edges(polygon).flat_map(kept).flatten().collect()
}

fn some_of(rows: &[usize]) -> Vec<usize> {
    fastrand::Rng::with_seed(0).choose_multiple(rows.iter().copied(), MOST_POINTS)
}

/// A tick's value without the noise in its last digits.
fn tick(value: &f64) -> String {
    let rounded = format!("{value:.12e}").parse().unwrap_or(*value) + 0.0;
    if rounded == 0.0 || (1e-5..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
