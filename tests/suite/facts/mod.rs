//! Facts and growth in `diff` and `check`. `loads::facts` holds the figures to plain SQL.

mod growth;
mod keys;
mod restating;

use crate::project::Project;

pub const FACTS: &str = "facts: [{name: sales, path: sales.csv, time: day, measures: [amount]}]\n";
/// K1 moves to Riga in this load, K2 has moved to Bern, and K3 has moved to Graz and is not in the source.
const SOURCE: &str = "K1,Ada,Riga\nK2,Bo,Bern\n";
const TARGET: &str = "-1,,Unknown,Unknown,2020-01-01,,true
1,K1,Ada,Oslo,2025-01-01,,true
2,K2,Bo,Rome,2025-01-01,2025-06-01 02:00:00,false
3,K2,Bo,Bern,2025-06-01 02:00:00,,true
4,K3,Cy,Linz,2025-01-01,2025-06-01,false
5,K3,Cy,Graz,2025-06-01,,true
";
pub const SALES: &str = "1,2025-02-01,0.1\n1,2025-03-01,0.2\n2,2025-02-01,41200\n2,2025-02-02,\n\
                         3,2025-07-01,5\n4,2025-02-01,9\n-1,1999-01-01,3\n";

/// `sales` has the columns `customer_sk`, `day` and `amount`.
pub fn shop(settings: &str, sales: &str) -> Project {
    let project = Project::of_customers(settings, SOURCE, TARGET);
    project.write("sales.csv", &format!("customer_sk,day,amount\n{sales}"));
    project
}
