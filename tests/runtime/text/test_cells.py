import datetime

import pytest

from cosyvoice_lite.app.readers.cells import shown

MOMENT = datetime.datetime(2031, 3, 4, 18, 5)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (13800138000, "@", "13800138000"),
        (2.675, "0.00", "2.68"),
        (1234567.5, "#,##0", "1,234,568"),
        (1.5, "0.0#", "1.5"),
        (0.12345, "0.0%", "12.3%"),
        (-3, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "-$3.00"),
        (12.5, "#,##0.00\\ [$€-407]", "12.50 €"),
        (0, '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ ', "0"),
        (2500000, '0.0,," million"', "2.5 million"),
        (5550100, "000\\-0000", "555-0100"),
        (2.5, "# ?/?", "2 1⁄2"),
        (12345, "0.00E+00", "1.23E+04"),
        (MOMENT, "mm-dd-yy", "2031-03-04"),
        (MOMENT, "d/m/yyyy h:mm", "2031-03-04 18:05"),
        (MOMENT, "[$-F800]dddd\\,\\ mmmm\\ d", "Tuesday, March 4"),
        (MOMENT, 'm"月"d"日"', "3月4日"),
        (MOMENT.time(), "h:mm AM/PM", "6:05 PM"),
        (datetime.timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(value, number_format, text):
    assert shown(value, number_format) == text
