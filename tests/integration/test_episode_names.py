import subprocess
import sys

import pytest

from narrspark.formats.episodes.names import Unplaced, number_files, place_files
from narrspark.formats.episodes.numbers import EpisodeNumber

# A folder a paragraph, and a file a line, behind its episode. "-" has none.
FOLDERS = """
S01E02 S01E02-720p
S02E10 Harbour.2019.s02e10.1080p.x264.en
S03E07 Harbour 1920x1080 3x07
S01E09 Episode 9
- notes

S01E01E02 S01E01-E02
S01E03E04 S01E03E04
S01E05E06 Harbour S01E05 + S01E06
S01E07E08 Harbour.S01E07.S01E08.720p
S01E09E10 Harbour - S01E09-10 - Ebb
S01E11 Harbour - S01E11-12 Barrels
S01E12 Harbour - S01E12 - Flood
S01E13 Harbour - S01E13-1999
S01E14 Harbour - S01E14 - 15 Fathoms
S01E16E17 Harbour - S01E16 and E17

S02E01E02 2x01-2x02
S02E03E04 2x03 & 2x04 Ebb
S02E05E06 2x05x06
S02E07 2x07-9 Lives

S01E03 Episode 3 - Pawn
S01E05 Episode 5 - Flight S7
S01E06 Episode 6 - Open Season 2
S01E07 Episode 7 - Ebb

S01E03 S01E03 - E4 Pawn
S01E04 S01E04 - Ebb
S01E05E06 S01E05 - E06 Flood

S01E01E02 Episodes 1 & 2
S01E03 Episode 3

S01E01E02 01-02 Ebb
S01E03E04 03-04 Flood

S04E12 harbour.412.720p.hdtv.x264-grp
S04E13 harbour.413.720p.hdtv.x264-grp

S01E04 300.Yards.04.DVDRip.XviD-GRP
S01E05 300.Yards.05.DVDRip.XviD-GRP

S09E22 harbour.922.hdtv
S10E01 harbour.1001.hdtv

S01E02 Harbour 0102 Ebb
S02E01 Harbour 0201 Flood

S03E01 Season 3/301 Ebb
S03E02E03 Season 3/302-303 Flood

S01E99 Harbour 099
S01E100 Harbour 100
S01E101 Harbour 101

S01E01 Episode 101
S02E01 Episode 201

S02E03 The 100 - 203 - Ebb
S02E04 The 100 - 204 - 40 Days

S01E01 24 - 101 - 12am
S01E02 24 - 102 - 1am

S01E07 Pier 39 07 Ebb
S01E08 Pier 39 08 The 2 Boats
S01E09 Pier 39 09

S01E01 9-1-1 Harbour - 01
S01E02 9-1-1 Harbour - 02

S01E01 4x4 Rescue - Episode 1
S01E02 4x4 Rescue - Episode 2

S01E01 10x10 Rescue 1x01
S01E02 10x10 Rescue 1x02

S01E03 03 - Catch 22
S01E04 04 - Episode 50 Party
S01E05 05 - A 2x4 to the Head
S01E06 06 - 10.30 Sharp

S01E01 Otto's 3 Boats E01
S01E02 Otto's 3 Boats E02

S01E04 Ep 4 - Season 2 Tickets
S01E05 Ep 5 - Ebb
S01E06 Ep 6 - Flood

S02E07 2.07 - Ebb

S01E09 Harbour 1.9 Ebb
S01E10 Harbour 1.10 Flood
S01E11 Harbour 1.11 Slack

S03E01 Harbour [3.01] Ebb
S03E02 Harbour [3.02] Flood

S02E01 2-01 Ebb
S02E02 2-02 Flood
S03E01 3_01 Slack

S01E12 Harbour 1 - 12
S02E01 Harbour 2 - 01
S02E02 Harbour 2 - 02

S01E11 [Gull] Harbour - 11 (1280x720) [1E204B7F]
S01E12 [Gull] Harbour - 12v2 (1280x720) [E0345A11]
S01E13 [Gull] Harbour - 13 END (1280x720) [20190304]

S01E111 [Gull] Harbour - 111 [720p]
S01E112 [Gull] Harbour - 112 [720p]

S01E05 [4Gulls]_Harbour_100_-_05_[BD_1080p_Hi10P_FLAC5.1][5E01AB22]
S01E06 [4Gulls]_Harbour_100_-_06_[BD_1080p_Hi10P_FLAC5.1][77E2AB22]

S02E03 [Gull] Harbour S2 - 03 [1080p]
S03E01 [Gull] Harbour 3rd Season - 01 [1080p]

S01E06 Harbour - Episode 6 - Season 1
S02E01 Harbour - Episode 1 - Season 2

S01E08 Harbour E08 S01
S02E01 Harbour E01 S02

S02E10 Season 2/Episode 10
S03E04 Season Three/04 Ebb
S04E01 Fourth Season/Ep. 1
S05E02 Harbour - Season V/02
S06E01 S06/01
S07E03 Staffel 7/03 Ebbe
S08E01 8/01
S00E01 Specials/01
S09E02 Harbour.S09E02.720p/2_English
S10E01 Season 10/Episode 1/English

S01E06 Harbour - Episode Six
S01E07 Harbour - Episode Seven

S02E04 Harbour Season II Episode IV

S01E12 Harbour S01E12
S01E12.5 Harbour S01E12.5 Recap
S01E13 Harbour.S01E13.5.Below.Zero
S01E14 Harbour.S01E14.5.1.BluRay

S01E06 [Gull] Harbour - 06 [720p]
S01E06.5 [Gull] Harbour - 06.5 [720p]
S01E07 [Gull] Harbour - 07 [720p]

S2018E1228 Harbour.2018.12.28.720p
S2019E0104 Harbour 2019-01-04 Guest 2
S2019E0111 Harbour 20190111
S2019E0201 Harbour February 1, 2019
S2019E0304 Harbour 4th Mar 2019

S2019E0111 Harbour 01-11-2019
S2019E0125 Harbour 01-25-2019
S2019E0201 Harbour 02-01-2019

S2019E0104 04.01.2019
S2019E0111 11.01.2019
S2019E0201 01.02.2019

S2018E1228 Harbour 28.12.18
S2019E0104 Harbour 04.01.19

S01E02 Harbour S01E02 2019-01-04

S01E08 Hafen Staffel 1 Folge 8
S02E01 Hafen Staffel 2 Folge 1

S02E03 Le Port - Saison 2 Épisode 3

S02E03 Haven.Seizoen.2.Aflevering.3

S02E03 Liman 2. Sezon 3. Bölüm
S02E04 Liman 2. Sezon 4. Bölüm

S02E03 Гавань 2 сезон 3 серия
S03E01 Гавань. Сезон 3. Серия 1

S02E03 港 第2季 第3集
S02E04 港 第2季 第4集

S01E03 港 第三集
S01E04 港 第四集

S01E08 Puerto T01E08
S02E01 Puerto T02E01

S01E08 Puerto T1 C8
S02E01 Puerto T2 C1

S02E01 Porto 2ª Temporada Episódio 01
S02E02 Porto 2ª Temporada Episódio 02

S03E12 Puerto - Temporada 3 [HDTV 720p][Cap.312][AC3 5.1 Castellano]

S01E08 Přístav 1. řada 8. díl
S02E01 Přístav 2. řada 1. díl

S01E08 Pelabuhan Musim 1 Episode 8
S02E01 Pelabuhan Musim 2 Episode 1

S01E05 Year 1/05
S02E01 Year 2/01

S01E01 Disc 1/01
S01E05 Disc 2/05

S01E01 01 - Tide Table 7
S01E02 02 - Tide Table 8

S01E03 Harbour S1E3-5 Fathoms
S01E04 Harbour S1E4

S2018E1228 Hafen 28. Dezember 2018
S2019E0104 Puerto 4 de enero de 2019

S01E01 Harbour 1of6 Ebb
S01E02 Harbour 2of6 Flood

S01E01 Harbour Part 1
S01E02 Harbour Part 2

S01E01 Harbour - Part One
S01E02 Harbour - Part Two

S01E01 Episode 1
S01E02 Episode 2
S01E03 Episode 3
- Top 10 Stunts
"""


@pytest.mark.parametrize("folder", FOLDERS.strip().split("\n\n"), ids=lambda f: f.split("\n")[0])
def test_a_folders_names_are_judged_together(folder):
    rows = (line.split(" ", 1) for line in folder.split("\n"))
    expected = {f"{name}.srt": episode_id for episode_id, name in rows}
    numbers = number_files(list(expected))
    assert {name: str(numbers.get(name, "-")) for name in expected} == expected
    assert all(EpisodeNumber.from_id(str(number)) == number for number in numbers.values())


@pytest.mark.parametrize("names", [["01.02.2019", "02.01.2019"], ["Dec 28", "Jan 4"]])
def test_dates_that_could_run_either_way_are_refused(names):
    assert set(place_files([f"{name}.srt" for name in names]).values()) == {Unplaced.UNCLEAR_DATE}


@pytest.mark.parametrize(
    ("title", "name", "episode_id"),
    [("Pier 5", "Pier.5.01.Ebb.srt", "S01E01"), ("Harbour Season 2", "03.srt", "S02E03")],
)
def test_the_series_folder_tells_its_title_and_season(title, name, episode_id):
    assert str(place_files([name], title)[name].number) == episode_id


@pytest.mark.parametrize(
    ("title", "names", "expected"),
    [
        ("subs", "Pier.19.05 Pier.19.06", "S01E05 S01E06"),
        ("pier", "Pier.19.05 Pier.19.06", "S19E05 S19E06"),
        ("Season 19", "Pier.19.05 Pier.19.06", "S19E05 S19E06"),
        ("subs", "Pier.19.05 Pier.20.01", "S19E05 S20E01"),
        ("subs", "Pier.02.05 Pier.02.06", "S02E05 S02E06"),
    ],
)
def test_a_high_number_that_never_varies_is_the_titles(title, names, expected):
    placings = place_files([f"{name}.srt" for name in names.split()], title)
    assert [str(placing.number) for placing in placings.values()] == expected.split()


def test_plain_names_do_not_load_guessit():
    names = ["a/S01E02.srt", "a/notes.txt", "b/1x02 - 3 Boats.srt", "c/01 Ebb.srt", "b/Ep 3.srt"]
    code = (
        "import sys; from narrspark.formats.episodes.names import number_files;"
        f"print(len(number_files({names})), 'guessit' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "4 False\n"
