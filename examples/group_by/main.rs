//! A query over a table of sales, with no kernel of its own. In SQL:
//!
//! ```sql
//! SELECT shop, SUM(cents * quantity) AS revenue FROM sales WHERE day >= 180
//! GROUP BY shop ORDER BY revenue DESC, shop LIMIT 10
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use clasp::{Queue, Slice};
use clasp_algorithms::{define_map, define_select, gather, sort_by_key, sum_by_key, top_k};
use clasp_examples::random::Rng;
use clasp_examples::{check, size};

const FIRST_DAY: u16 = 180;
const BEST: usize = 10;

#[clasp::shared]
struct Sale {
    shop: u32,
    cents: u32,
    quantity: u16,
    day: u16,
}

define_select! {
    #[kernel(import(Sale))]
    fn since(sale: &Slice<Sale>, day: u16) -> Sale { return sale; }
    where { return sale.day >= day; }
}

define_map! {
    #[kernel(import(Sale))]
    fn to_columns(sale: &Slice<Sale>, shop: &mut Slice<u32>, revenue: &mut Slice<u64>) {
        shop = sale.shop;
        revenue = (ulong)sale.cents * sale.quantity;
    }
}

/// Finds the shops with the most revenue in a table of random sales.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 1 << 21, value_parser = size)]
    rows: usize,
    #[arg(long, default_value_t = 10_000, value_parser = size)]
    shops: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut rng = Rng::with_seed(1);
    let sale = |_| Sale {
        shop: rng.u32(..args.shops as u32),
        cents: rng.u32(1..100_000),
        quantity: rng.u16(1..20),
        day: rng.u16(..365),
    };
    let sales = Vec::from_iter((0..args.rows).map(sale));

    let gpu = Queue::new()?;
    let table = gpu.upload(&sales)?;
    // The first run builds the kernels.
    check::equal(&query(&gpu, &table)?, &query_on_the_host(&sales))?;
    let start = Instant::now();
    let best = query(&gpu, &table)?;
    let (time, device) = (start.elapsed(), gpu.device().name());

    println!("{} rows in {time:.2?} on {device}", args.rows);
    for (shop, cents) in best {
        println!("shop {shop:>6}: {:>10}.{:02}", cents / 100, cents % 100);
    }
    Ok(())
}

fn query(gpu: &Queue, sales: &Slice<Sale>) -> clasp::Result<Vec<(u32, u64)>> {
    let recent = since(gpu, sales, FIRST_DAY)?;
    let (mut shops, mut revenues) = (gpu.scratch(recent.len())?, gpu.scratch(recent.len())?);
    to_columns(gpu, &recent, &mut shops, &mut revenues)?;
    sort_by_key(gpu, &mut shops, &mut revenues)?;
    let (shops, revenues) = sum_by_key(gpu, &shops, &revenues)?;

    let (best_revenues, rows) = top_k(gpu, &revenues, BEST)?;
    let mut best_shops = gpu.scratch(rows.len())?;
    gather(gpu, &shops, &rows, &mut best_shops)?;
    Ok(std::iter::zip(gpu.download(&best_shops)?, gpu.download(&best_revenues)?).collect())
}

fn query_on_the_host(sales: &[Sale]) -> Vec<(u32, u64)> {
    let mut revenues = BTreeMap::new();
    for sale in sales.iter().filter(|sale| sale.day >= FIRST_DAY) {
        *revenues.entry(sale.shop).or_default() += u64::from(sale.cents) * u64::from(sale.quantity);
    }
    let mut best = Vec::from_iter(revenues);
    best.sort_by_key(|&(_, revenue)| Reverse(revenue));
    best.truncate(BEST);
    best
}
