//! BTOR2 models, beside the same models as AIGER files.

use super::{Entrant, Field};
use crate::markdown::section;
use crate::results::{Record, WordLevel};

pub fn table(field: &Field) -> String {
    section(
        "BTOR2",
        "Solved, of those run. A model is compared if its AIGER file was run too.",
        &[
            "contestant",
            "without arrays",
            "with arrays",
            "compared, as BTOR2",
            "compared, as AIGER",
        ],
        &field.entrants.iter().filter_map(row).collect::<Vec<_>>(),
    )
}

fn row(entrant: &Entrant) -> Option<Vec<String>> {
    let of_kind = |kind| -> Vec<&Record> {
        let records = entrant.records.values().copied();
        (records.filter(|record| record.word_level == Some(kind))).collect()
    };
    let [plain, arrays] = [WordLevel::BitVectors, WordLevel::Arrays].map(of_kind);
    let (words, bits): (Vec<&Record>, Vec<&Record>) = (plain.iter().chain(&arrays))
        .filter_map(|&record| Some((record, entrant.twin_of(record)?)))
        .unzip();
    let share = |records: &Vec<&Record>| {
        let solved = records.iter().filter(|record| record.is_solved());
        format!("{} of {}", solved.count(), records.len())
    };
    let shares = [&plain, &arrays, &words, &bits].map(share);
    (plain.len() + arrays.len() > 0).then(|| [&[entrant.label.to_owned()][..], &shares].concat())
}
