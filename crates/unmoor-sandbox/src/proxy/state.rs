//! State that can be waited on.

/// Waits until `found` gives a value for the state in `sender`.
pub async fn until<S, T>(
    sender: &tokio::sync::watch::Sender<S>,
    mut found: impl FnMut(&S) -> Option<T>,
) -> T {
    let mut receiver = sender.subscribe();
    loop {
        if let Some(value) = found(&receiver.borrow_and_update()) {
            return value;
        }
        receiver.changed().await.expect("the sender is borrowed, so it is alive");
    }
}

/// Changes the state in `sender`, and wakes whoever waits on it.
pub fn update<S, T>(sender: &tokio::sync::watch::Sender<S>, change: impl FnOnce(&mut S) -> T) -> T {
    let mut result = None;
    sender.send_modify(|state| result = Some(change(state)));
    result.expect("send_modify calls its closure")
}
