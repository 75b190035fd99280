//! The cactus plot: for each solver, the time that its nth quickest problem took.

use itertools::Itertools;
use plotters::prelude::*;

use crate::outcome::Status;
use crate::{Results, printable};

const WIDTH: u32 = 760;
const CHART_HEIGHT: u32 = 440;
const LINE_HEIGHT: i32 = 22;
const FONT: (&str, u32) = ("sans-serif", 16);
/// Okabe and Ito's colours, which stay apart for most colour-blind readers.
const COLOURS: [u32; 7] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x000000];
/// The most marks on a line. More would hide each other.
const MOST_MARKS: usize = 100;
const LONGEST_NAME: usize = 70;
const COUNT_LABEL: &str = "problems solved, of";
const TIME_LABEL: &str = "seconds for each, up to";

/// Whether `text` starts as [`Results::to_svg`] does. An editor that saves a plot changes its first tag.
pub(crate) fn is_plot(text: &str) -> bool {
    text.starts_with(&format!("<svg width=\"{WIDTH}\""))
        && text.contains(COUNT_LABEL)
        && text.contains(TIME_LABEL)
}

impl Results {
    pub(crate) fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("a string takes any drawing");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let times = |solver: usize| {
            let solved = self.table.iter().map(|row| &row[solver]).filter(|it| it.status == Status::Solved);
            solved.map(|outcome| outcome.seconds.max(1e-6)).sorted_by(f64::total_cmp).collect_vec()
        };
        let curves = (0..self.solvers.len()).map(times).collect_vec();
        let quickest = curves.iter().flatten().copied().fold(self.limit / 10.0, f64::min);
        let (lowest, highest) = (quickest.log10().floor(), self.limit.log10().ceil());
        // Rounding would lose the label at an end of the axis.
        let seconds = 0.99 * 10f64.powf(lowest)..1.01 * 10f64.powf(highest);
        let height = CHART_HEIGHT + (self.solvers.len() as u32 + 1) * LINE_HEIGHT as u32;
        let canvas = SVGBackend::with_string(svg, (WIDTH, height)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (area, legend) = canvas.split_vertically(CHART_HEIGHT);
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(70)
            .build_cartesian_2d(0..self.table.len(), seconds.log_scale())?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .max_light_lines(1)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(FONT)
            .y_labels((highest - lowest) as usize + 1)
            .y_label_formatter(&|seconds| format!("{seconds:.*}", -seconds.log10().round() as usize))
            .x_desc(format!("{COUNT_LABEL} {}", self.table.len()))
            .y_desc(format!("{TIME_LABEL} {}", self.limit))
            .draw()?;
        for (place, (name, times)) in self.solvers.iter().zip(&curves).enumerate() {
            let [_, red, green, blue] = COLOURS[place % COLOURS.len()].to_be_bytes();
            let colour = RGBColor(red, green, blue);
            // When the colours run out, the marks are hollow.
            let mark = if place < COLOURS.len() { colour.filled() } else { colour.into() };
            let points = (1..).zip(times.iter().copied()).collect_vec();
            let marked = points.iter().rev().step_by(self.table.len().div_ceil(MOST_MARKS));
            chart.draw_series([PathElement::new(&points[..], colour.stroke_width(2))])?;
            chart.draw_series(marked.map(|&point| Circle::new(point, 3, mark)))?;
            let (name, top) = (printable(name), place as i32 * LINE_HEIGHT);
            legend.draw(&Circle::new((95, top + 6), 5, mark))?;
            legend.draw(&Text::new(format!("{name:.LONGEST_NAME$}: {}", times.len()), (110, top), FONT))?;
        }
        canvas.present()
    }
}
