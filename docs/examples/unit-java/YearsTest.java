import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class YearsTest {
    @Test
    void everyFourthYearIsLeap() {
        assertTrue(Years.isLeap(2024), "2024 is a leap year");
        assertFalse(Years.isLeap(2025), "2025 is not a leap year");
    }
}
