//! What a liveness engine finds.

use super::lasso::Lasso;
use super::ranking::Ranking;

pub enum Finding {
    Ranking(Ranking),
    Lasso(Lasso),
}
