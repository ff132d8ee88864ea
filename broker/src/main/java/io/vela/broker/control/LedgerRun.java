package io.vela.broker.control;

/**
 * Neighbouring ledgers that are kept in the same way. As a rule it is one ledger.
 *
 * @param firstTimeMs when its first entry arrived
 */
public record LedgerRun(
        long firstLedgerId,
        long lastLedgerId,
        int ledgers,
        long messages,
        long bytes,
        long firstTimeMs,
        long lastTimeMs,
        Tier tier,
        boolean open) {
    public enum Tier {
        HOT,
        BOTH,
        COLD
    }

    public LedgerRun plus(LedgerRun next) {
        return new LedgerRun(
                firstLedgerId,
                next.lastLedgerId,
                ledgers + next.ledgers,
                messages + next.messages,
                bytes + next.bytes,
                firstTimeMs,
                next.lastTimeMs,
                tier,
                next.open);
    }
}
