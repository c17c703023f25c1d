import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CenturiesTest {
    @ParameterizedTest
    @CsvSource({"1900, false", "2000, true"})
    void everyFourthCenturyIsLeap(int year, boolean isLeap) {
        assertEquals(isLeap, Years.isLeap(year));
    }
}
