//! A streaming service: requests share three queues and one table, and a bad one fails alone.

use std::sync::Arc;

use clasp::{Buffer, Queue, Result, kernel};

#[kernel {
    __kernel void price(__global const uint *prices, __global const uint *items, __global uint *bill) {
        size_t i = get_global_id(0);
        bill[i] = prices[items[i]];
    }
}]
struct Price;

struct Service {
    up: Queue,
    compute: Queue,
    down: Queue,
    prices: Buffer<u32>,
}

impl Service {
    async fn handle(&self, items: Vec<u32>) -> Result<Vec<u32>> {
        let items = self.up.upload_async(items).await?;
        let mut bill = self.compute.zeros(items.len())?;
        Price {
            prices: &self.prices,
            items: &items,
            bill: &mut bill,
        }
        .launch(&self.compute, items.len())?;
        self.down.download_async(&bill).await
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_bad_or_cancelled_request_spoils_no_other() -> Result<()> {
    let (up, compute, down) = (Queue::new()?, Queue::new()?, Queue::new()?);
    let prices = up.upload(&Vec::from_iter((0..50).map(|item| 3 * item)))?;
    let service = Arc::new(Service {
        up,
        compute,
        down,
        prices,
    });

    let item = |request: u32| {
        if request.is_multiple_of(5) {
            100 + request
        } else {
            request
        }
    };
    let send = |request| {
        let service = service.clone();
        tokio::spawn(async move { service.handle(vec![item(request); 20]).await })
    };
    let mut replies = Vec::new();
    for request in 0..40 {
        replies.push((item(request), send(request)));
        send(request).abort();
    }

    for (item, reply) in replies {
        match reply.await.unwrap() {
            Ok(bill) => assert!(item < 50 && bill == [3 * item; 20], "{item}: {bill:?}"),
            Err(error) => assert!(
                error.to_string().contains(&format!("prices[{item}]")),
                "{error}"
            ),
        }
    }
    Ok(())
}
