import java.util.Arrays;
import java.util.Random;

/**
 * Sorts a million numbers five times after three warm-ups, with a caliper around each sort.
 *
 * <pre>javac Leap.java Sort.java &amp;&amp; leap acquire -- java Sort</pre>
 */
public final class Sort {
    private static final int WARMUPS = 3;

    private Sort() {}

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < WARMUPS + 5; i++) {
            int[] numbers = random.ints(1_000_000).toArray();
            boolean warmup = i < WARMUPS;
            Leap.measure("sort", caliper -> {
                Arrays.sort(numbers);
                caliper.work = numbers.length;
                caliper.warmup = warmup;
            });
        }
    }
}
