//! Summaries of ratios.

/// Ratios of two measurements, one for each case.
pub struct Ratios(Vec<f64>);

impl Ratios {
    /// Divides the first of each pair by the second. A zero is no measurement, and is left out.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Ratios {
        let measured = pairs
            .into_iter()
            .filter(|&(above, below)| above > 0.0 && below > 0.0);
        Ratios(measured.map(|(above, below)| above / below).collect())
    }

    /// The geometric mean and, in brackets, the number of cases.
    pub fn summary(&self) -> String {
        let count = self.0.len();
        if count == 0 {
            return "-".to_owned();
        }
        let mean_logarithm = self.0.iter().map(|ratio| ratio.ln()).sum::<f64>() / count as f64;
        format!("{:.3} ({count})", mean_logarithm.exp())
    }
}
