import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Energy calipers for a program that leap measures. Outside leap they record nothing.
 *
 * <p>Copy this file into a project, and give it a package.
 */
public final class Leap {
    /** Keeps a line under 4,096 bytes, so that the lines of several threads do not mix. */
    private static final int LONGEST_TAG_CHARS = 500;

    private static final String CONTROL = System.getenv().getOrDefault("LEAP_CONTROL", "");
    private static final AtomicLong THREADS = new AtomicLong();
    private static final ThreadLocal<String> THREAD =
            ThreadLocal.withInitial(
                    () -> ProcessHandle.current().pid() + "/" + THREADS.incrementAndGet());

    /** A stretch of time with a tag. Set its fields before it ends. */
    public static final class Caliper {
        /** The units of work done, such as bytes or requests; negative for none stated. */
        public long work = -1;

        /** Leaves the caliper out of the statistics, as while the JIT compiler is at work. */
        public boolean warmup;

        /** Leaves it out as a failure. */
        public boolean failed;

        private Caliper() {}
    }

    /** The code within a caliper, which may throw a checked exception. */
    @FunctionalInterface
    public interface Body<E extends Exception> {
        void run(Caliper caliper) throws E;
    }

    private Leap() {}

    /**
     * Runs the body within a caliper. The tag may be any text. If the body throws, the caliper fails
     * and the exception goes on, which a resource in a {@code try} statement could not see.
     */
    public static <E extends Exception> void measure(String tag, Body<E> body) throws E {
        Caliper caliper = new Caliper();
        boolean returned = false;
        // On Linux, this is CLOCK_MONOTONIC.
        long startNs = System.nanoTime();
        try {
            body.run(caliper);
            returned = true;
        } finally {
            long endNs = System.nanoTime();
            caliper.failed |= !returned;
            if (!CONTROL.isEmpty()) {
                String times = startNs + "ns, " + endNs + "ns";
                append("\"\", " + quote(tag) + ", " + times + keys(caliper) + "\n");
            }
        }
    }

    private static String keys(Caliper caliper) {
        String keys = ", thread=" + THREAD.get();
        if (caliper.work >= 0) {
            keys += ", work=" + caliper.work;
        }
        if (caliper.failed) {
            return keys + (caliper.warmup ? ", flags=failed+warmup" : ", flags=failed");
        }
        return keys + (caliper.warmup ? ", flags=warmup" : "");
    }

    /** Unlike a channel, this stream also works in a thread that has been interrupted. */
    private static void append(String line) {
        try (FileOutputStream control = new FileOutputStream(CONTROL, true)) {
            control.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            System.err.println("leap: a caliper is lost: " + error.getMessage());
        }
    }

    /** Returns the tag as a field of the control file. */
    private static String quote(String tag) {
        int[] kept =
                String.valueOf(tag)
                        .codePoints()
                        .map(c -> Character.isISOControl(c) ? ' ' : c)
                        .dropWhile(Character::isSpaceChar)
                        .limit(LONGEST_TAG_CHARS)
                        .toArray();
        String plain = new String(kept, 0, kept.length).strip();
        String prefix = plain.isEmpty() || plain.startsWith("@") ? "_" : "";
        return "\"" + prefix + plain.replace("\"", "\"\"") + "\"";
    }
}
