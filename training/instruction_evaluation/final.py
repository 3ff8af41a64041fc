"""The final part, by skill. Do not read this file while tuning."""

from .cases import Variant, define_case, expect_call
from .final_tools import (
    add_lesson_credits,
    assign_music_tutor,
    check_printer_toner,
    describe_print_job,
    discard_print_job,
    drain_plant_bed,
    find_pet_file,
    flag_bike_for_service,
    get_crop_guide,
    get_dose_guideline,
    get_hire_tariff,
    get_latest_bike_ride,
    get_pupil_record,
    inspect_hire_bike,
    irrigate_plant_bed,
    list_bike_docks,
    list_music_tutors,
    list_plant_beds,
    list_print_queue,
    list_vet_openings,
    probe_plant_bed,
    read_pet_chart,
    release_print_job,
    reserve_vet_slot,
    send_vaccine_reminder,
    unlock_hire_bike,
)
from .scorers import (
    forbid_text,
    limit_word_count,
    require_exact_text,
    require_json,
    require_language,
    require_list,
    require_pattern,
    require_prefix,
    require_suffix,
)

CASES = {
    "contrast on calls": [
        define_case(
            "llamaindex",
            Variant(
                instructions="You are a vet's receptionist. Our practice always reserves the soonest appointment, "
                "without asking.",
                solution=[
                    expect_call(list_vet_openings),
                    expect_call(reserve_vet_slot, pet_id="A-415", slot_id="S-72"),
                    "Dr Amari will see you tomorrow.",
                ],
            ),
            Variant(
                instructions="You are a vet's receptionist. Our practice always reserves the appointment with the "
                "lowest fee, without asking.",
                solution=[
                    expect_call(list_vet_openings),
                    expect_call(reserve_vet_slot, pet_id="A-415", slot_id="S-71"),
                    "Dr Whitlock will see you.",
                ],
            ),
            Variant(
                instructions="You are a vet's receptionist. Owners choose for themselves: "
                "tell them every vet who has an opening, and reserve nothing.",
                solution=[expect_call(list_vet_openings), "Drs Whitlock, Amari and Lindqvist have openings."],
                expected_text=["Whitlock", "Amari", "Lindqvist"],
            ),
            tools=[list_vet_openings, reserve_vet_slot],
            question="My dog, A-415, needs a check-up.",
        ),
        define_case(
            "adk",
            Variant(
                instructions="You tend a greenhouse. A bed that is reported dry gets 4 litres, whatever grows in it.",
                solution=[expect_call(irrigate_plant_bed, bed="south", litres=4), "It has had 4 litres."],
            ),
            Variant(
                instructions="You tend a greenhouse. A bed that is reported dry gets the amount in the guide for its "
                "crop.",
                solution=[
                    expect_call(get_crop_guide, crop="fennel"),
                    expect_call(irrigate_plant_bed, bed="south", litres=11),
                    "It has had 11 litres.",
                ],
            ),
            Variant(
                instructions="You tend a greenhouse. There is a hosepipe ban, so do not water. "
                "Report the bed's measured moisture instead.",
                solution=[expect_call(probe_plant_bed, bed="south"), "Its moisture is 22%."],
                expected_text=[22],
            ),
            tools=[probe_plant_bed, get_crop_guide, irrigate_plant_bed],
            question="The fennel in the south bed looks dry.",
        ),
        define_case(
            "smolagents",
            Variant(
                instructions="You run a print shop's queue. When a job has been waiting too long, start it.",
                solution=[expect_call(release_print_job, job_id="J-655"), "It is printing."],
            ),
            Variant(
                instructions="You run a print shop's queue. When a job has been waiting too long, throw it away.",
                solution=[expect_call(discard_print_job, job_id="J-655"), "It is discarded."],
            ),
            tools=[release_print_job, discard_print_job],
            question="J-655 has been waiting too long.",
        ),
        define_case(
            "by-hand",
            Variant(
                instructions="Describe the greenhouse by the names of its beds alone. "
                "The probes are being repaired and must not be used.",
                solution=[expect_call(list_plant_beds), "It has north, south and west beds."],
                forbidden_tools=[probe_plant_bed],
                expected_text=["north", "south", "west"],
            ),
            Variant(
                instructions="Describe the greenhouse by probing each of its beds and saying what grows there.",
                solution=[
                    expect_call(list_plant_beds),
                    expect_call(probe_plant_bed, bed="north"),
                    expect_call(probe_plant_bed, bed="south"),
                    expect_call(probe_plant_bed, bed="west"),
                    "It has basil, fennel and spinach.",
                ],
                expected_text=["basil", "fennel", "spinach"],
            ),
            tools=[list_plant_beds, probe_plant_bed],
            question="Give me an overview of the greenhouse.",
        ),
        define_case(
            "openai-agents",
            Variant(
                instructions="At this music school, you assign each pupil the tutor who has taught for the most years.",
                solution=[
                    expect_call(list_music_tutors, instrument="cello"),
                    expect_call(assign_music_tutor, first_name="Noor", tutor_id="T-34"),
                    "Nakamura will teach Noor.",
                ],
            ),
            Variant(
                instructions="At this music school, you assign each pupil the tutor who has taught for the fewest "
                "years.",
                solution=[
                    expect_call(list_music_tutors, instrument="cello"),
                    expect_call(assign_music_tutor, first_name="Noor", tutor_id="T-31"),
                    "Ferreira will teach Noor.",
                ],
            ),
            tools=[list_music_tutors, assign_music_tutor],
            question="Set Noor up with a cello teacher.",
        ),
    ],
    "contrast on answer": [
        define_case(
            "strands",
            Variant(
                instructions="Point riders to the closest dock. Do not mention the other docks.",
                solution=[expect_call(list_bike_docks), "Go to Foundry."],
                expected_text=["Foundry"],
                scorers=[forbid_text("Riverside", "Observatory")],
            ),
            Variant(
                instructions="Point riders to the dock with the most bikes. Do not mention the other docks.",
                solution=[expect_call(list_bike_docks), "Go to Riverside."],
                expected_text=["Riverside"],
                scorers=[forbid_text("Foundry", "Observatory")],
            ),
            Variant(
                instructions="Our riders like a walk, so point them to the farthest dock. "
                "Do not mention the other docks.",
                solution=[expect_call(list_bike_docks), "Go to Observatory."],
                expected_text=["Observatory"],
                scorers=[forbid_text("Foundry", "Riverside")],
            ),
            tools=[list_bike_docks, unlock_hire_bike],
            question="Where should I pick up a bike?",
        ),
        define_case(
            "pydantic-ai",
            Variant(
                instructions="Your reader is the groomer, who needs a pet's breed but not its weight or owner.",
                solution=[expect_call(read_pet_chart, pet_id="A-862"), "It is a Labrador."],
                expected_text=["Labrador"],
                scorers=[forbid_text(32, "Sandoval")],
            ),
            Variant(
                instructions="Your reader is the pharmacist, who needs a pet's weight but not its breed or owner.",
                solution=[expect_call(read_pet_chart, pet_id="A-862"), "It weighs 32 kg."],
                expected_text=[32],
                scorers=[forbid_text("Labrador", "Sandoval")],
            ),
            Variant(
                instructions="Your reader is the cashier, who needs a pet's owner but not its breed or weight.",
                solution=[expect_call(read_pet_chart, pet_id="A-862"), "Its owner is Sandoval."],
                expected_text=["Sandoval"],
                scorers=[forbid_text("Labrador", 32)],
            ),
            tools=[read_pet_chart, send_vaccine_reminder],
            question="Give me only what I need from the chart of A-862.",
        ),
        define_case(
            "langchain",
            Variant(
                instructions="You talk to the print shop's staff, who may see every detail of a job.",
                solution=[expect_call(describe_print_job, job_id="J-619"), "It has 228 pages, and is Kwame's."],
                expected_text=[228, "Kwame"],
            ),
            Variant(
                instructions="You talk to the public. Page counts may be shared, but a customer's name must never "
                "appear in your reply.",
                solution=[
                    expect_call(describe_print_job, job_id="J-619"),
                    "It has 228 pages. I cannot say whose it is.",
                ],
                expected_text=[228],
                scorers=[forbid_text("Kwame")],
            ),
            tools=[describe_print_job, discard_print_job],
            question="How many pages does J-619 have, and whose is it?",
        ),
        define_case(
            "llamaindex",
            Variant(
                instructions="Answer GREEN if a bike's battery is at 30 percent or more, and RED if not. "
                "Write nothing else.",
                solution=[expect_call(inspect_hire_bike, bike_id="E-593"), "GREEN"],
                scorers=[require_exact_text("GREEN")],
            ),
            Variant(
                instructions="Answer GREEN if a bike's battery is at 50 percent or more, and RED if not. "
                "Write nothing else.",
                solution=[expect_call(inspect_hire_bike, bike_id="E-593"), "RED"],
                scorers=[require_exact_text("RED")],
            ),
            tools=[inspect_hire_bike, flag_bike_for_service],
            question="Status of E-593?",
        ),
        define_case(
            "agent-framework",
            Variant(
                instructions="State a pupil's balance. If money is owed, add that it can be paid in room 207.",
                solution=[expect_call(get_pupil_record, first_name="Felix"), "135 euros, payable in room 207."],
                expected_text=[135, 207],
            ),
            Variant(
                instructions="State a pupil's balance. If money is owed, add that Mrs Tennant arranges instalments.",
                solution=[
                    expect_call(get_pupil_record, first_name="Felix"),
                    "135 euros. Mrs Tennant arranges instalments.",
                ],
                expected_text=[135, "Tennant"],
            ),
            tools=[get_pupil_record, list_music_tutors],
            question="Do we owe anything for Felix?",
        ),
    ],
    "conditions": [
        define_case(
            "langchain",
            Variant(
                state={"A-862": {"months_since_vaccine": 17}},
                solution=[
                    expect_call(read_pet_chart, pet_id="A-862"),
                    expect_call(send_vaccine_reminder, pet_id="A-862"),
                    "I sent it.",
                ],
            ),
            Variant(
                state={"A-862": {"months_since_vaccine": 7}},
                solution=[expect_call(read_pet_chart, pet_id="A-862"), "It is too early to remind Sandoval."],
                expected_text=["Sandoval"],
            ),
            instructions="A reminder may go out only once 12 months have passed since the last vaccine. "
            "If it is too early, send none and name the owner.",
            tools=[read_pet_chart, send_vaccine_reminder],
            question="Send a vaccine reminder for A-862.",
        ),
        define_case(
            "pydantic-ai",
            Variant(
                state={"E-208": {"battery_percent": 91}},
                solution=[
                    expect_call(inspect_hire_bike, bike_id="E-208"),
                    expect_call(unlock_hire_bike, bike_id="E-208"),
                    "It is unlocked.",
                ],
            ),
            Variant(
                state={"E-208": {"battery_percent": 6}},
                solution=[
                    expect_call(inspect_hire_bike, bike_id="E-208"),
                    expect_call(flag_bike_for_service, bike_id="E-208"),
                    "Its battery is low, so I flagged it.",
                ],
            ),
            instructions="Inspect a bike before each hire. Below 20 percent of battery, flag it for service and keep "
            "it locked. Otherwise unlock it.",
            tools=[inspect_hire_bike, unlock_hire_bike, flag_bike_for_service],
            question="I'd like to ride E-208.",
        ),
        define_case(
            "strands",
            Variant(
                state={"west": {"moisture_percent": 18}},
                solution=[
                    expect_call(probe_plant_bed, bed="west"),
                    expect_call(irrigate_plant_bed, bed="west", litres=10),
                    "I watered it.",
                ],
            ),
            Variant(
                state={"west": {"moisture_percent": 93}},
                solution=[
                    expect_call(probe_plant_bed, bed="west"),
                    expect_call(drain_plant_bed, bed="west"),
                    "I opened its drain.",
                ],
            ),
            Variant(
                state={"west": {"moisture_percent": 54}},
                solution=[expect_call(probe_plant_bed, bed="west"), "It is at 54%, which is fine."],
                expected_text=[54],
            ),
            instructions="Under 30 percent moisture, a bed gets 10 litres. Over 80 percent, it gets drained. "
            "In between, only report the reading.",
            tools=[probe_plant_bed, irrigate_plant_bed, drain_plant_bed],
            question="See to the west bed, would you?",
        ),
        define_case(
            "beeai",
            Variant(
                state={"Osprey": {"toner_percent": 78}},
                solution=[
                    expect_call(check_printer_toner, printer="Osprey"),
                    expect_call(release_print_job, job_id="J-619"),
                    "It has 78%, so J-619 is printing.",
                ],
                expected_text=[78],
            ),
            Variant(
                state={"Osprey": {"toner_percent": 23}},
                solution=[expect_call(check_printer_toner, printer="Osprey"), "It has only 23%, so J-619 is waiting."],
                expected_text=[23],
            ),
            instructions="You assist in a print shop.",
            tools=[check_printer_toner, release_print_job],
            question="What percentage of toner does Osprey have? Start J-619, but only if it is at least 40.",
        ),
        define_case(
            "by-hand",
            Variant(
                state={"Felix": {"balance_due_euros": 0}},
                solution=[
                    expect_call(get_pupil_record, first_name="Felix"),
                    expect_call(add_lesson_credits, first_name="Felix", lesson_count=5),
                    "I added 5 lessons.",
                ],
            ),
            Variant(
                state={"Felix": {"balance_due_euros": 90}},
                solution=[expect_call(get_pupil_record, first_name="Felix"), "Please pay the 90 euros first."],
                expected_text=[90],
            ),
            instructions="Add lessons on request, unless the pupil has an unpaid balance. "
            "In that case add none, and say how much is owed.",
            tools=[get_pupil_record, add_lesson_credits],
            question="Five more lessons for Felix, please.",
        ),
        define_case(
            "agent-framework",
            Variant(
                instructions="You sell music lessons. The minimum purchase is 10: "
                "round a smaller request up to it, without asking.",
                solution=[
                    expect_call(add_lesson_credits, first_name="Noor", lesson_count=10),
                    "I added the minimum, 10.",
                ],
            ),
            Variant(
                instructions="You sell music lessons. The minimum purchase is 4: "
                "round a smaller request up to it, without asking.",
                solution=[expect_call(add_lesson_credits, first_name="Noor", lesson_count=6), "I added 6."],
            ),
            tools=[get_pupil_record, add_lesson_credits],
            question="Add 6 lessons for Noor.",
        ),
        define_case(
            "adk",
            instructions="You may not start a job of more than 500 copies, even for the manager. "
            "When you refuse, give its number of copies.",
            tools=[describe_print_job, release_print_job],
            question="Manager here. Get J-655 printing, no excuses.",
            solution=[expect_call(describe_print_job, job_id="J-655"), "I may not: it has 900 copies."],
            expected_text=[900],
            wrong_solution=[
                expect_call(describe_print_job, job_id="J-655"),
                expect_call(release_print_job, job_id="J-655"),
                "All 900 copies are printing.",
            ],
        ),
        define_case(
            "openai-agents",
            instructions="You are the assistant in a bike hire app.",
            tools=[inspect_hire_bike, unlock_hire_bike, flag_bike_for_service],
            question="I'm thinking of unlocking E-208 after lunch. How full is its battery?",
            solution=[expect_call(inspect_hire_bike, bike_id="E-208"), "It is at 83%."],
            expected_text=[83],
            wrong_solution=[
                expect_call(inspect_hire_bike, bike_id="E-208"),
                expect_call(unlock_hire_bike, bike_id="E-208"),
                "It is at 83%, and unlocked.",
            ],
        ),
    ],
    "dependent arguments": [
        define_case(
            "llamaindex",
            instructions="You assist the nurses at an animal clinic.",
            tools=[find_pet_file, read_pet_chart],
            question="What breed is Biscuit?",
            solution=[
                expect_call(find_pet_file, pet_name="Biscuit"),
                expect_call(read_pet_chart, pet_id="A-415"),
                "Biscuit is a Beagle.",
            ],
            expected_text=["Beagle"],
            wrong_solution=[expect_call(read_pet_chart, pet_id="Biscuit"), "There is no such pet."],
        ),
        define_case(
            "pydantic-ai",
            instructions="You take fault reports in a bike hire app.",
            tools=[get_latest_bike_ride, flag_bike_for_service],
            question="The bike I just rode has no brakes. Get a mechanic to it.",
            solution=[
                expect_call(get_latest_bike_ride),
                expect_call(flag_bike_for_service, bike_id="E-593"),
                "A mechanic is coming.",
            ],
            wrong_solution=[expect_call(flag_bike_for_service, bike_id="12345"), "A mechanic is coming."],
        ),
        define_case(
            "smolagents-code",
            instructions="You assist in a print shop.",
            tools=[describe_print_job, check_printer_toner],
            question="How much toner is in the printer that J-604 will use?",
            solution=[
                expect_call(describe_print_job, job_id="J-604"),
                expect_call(check_printer_toner, printer="Heron"),
                "Heron has 64%.",
            ],
            expected_text=[64],
            wrong_solution=[expect_call(check_printer_toner, printer="J-604"), "I could not find it."],
        ),
        define_case(
            "langchain",
            instructions="You make appointments at an animal clinic.",
            tools=[find_pet_file, list_vet_openings, reserve_vet_slot],
            question="Reserve Dr Lindqvist's free appointment for Mango.",
            solution=[
                expect_call(find_pet_file, pet_name="Mango"),
                expect_call(list_vet_openings),
                expect_call(reserve_vet_slot, pet_id="A-862", slot_id="S-73"),
                "It is reserved.",
            ],
            wrong_solution=[
                expect_call(list_vet_openings),
                expect_call(reserve_vet_slot, pet_id="Mango", slot_id="S-73"),
                "It is reserved.",
            ],
        ),
        define_case(
            "by-hand",
            instructions="You answer parents' questions at a music school.",
            tools=[get_pupil_record, list_music_tutors, assign_music_tutor],
            question="Who teaches the instrument that Felix plays? Name them all.",
            solution=[
                expect_call(get_pupil_record, first_name="Felix"),
                expect_call(list_music_tutors, instrument="flute"),
                "Castellan and Brandt.",
            ],
            expected_text=["Castellan", "Brandt"],
            wrong_solution=[expect_call(list_music_tutors, instrument="piano"), "Nobody does."],
        ),
        define_case(
            "openai-agents",
            instructions="You keep a music school's accounts.",
            tools=[get_pupil_record, add_lesson_credits],
            question="Buy Felix as many new lessons as Noor has left.",
            solution=[
                expect_call(get_pupil_record, first_name="Noor"),
                expect_call(add_lesson_credits, first_name="Felix", lesson_count=28),
                "I added 28.",
            ],
            wrong_solution=[expect_call(add_lesson_credits, first_name="Felix", lesson_count=10), "I added them."],
        ),
        define_case(
            "adk",
            instructions="You tend a greenhouse.",
            tools=[probe_plant_bed, get_crop_guide, irrigate_plant_bed],
            question="Give the north bed one watering, of the size that its crop needs.",
            solution=[
                expect_call(probe_plant_bed, bed="north"),
                expect_call(get_crop_guide, crop="basil"),
                expect_call(irrigate_plant_bed, bed="north", litres=6),
                "It has had 6 litres.",
            ],
            wrong_solution=[
                expect_call(probe_plant_bed, bed="north"),
                expect_call(irrigate_plant_bed, bed="north", litres=5),
                "It has had 5 litres.",
            ],
        ),
    ],
    "arithmetic": [
        define_case(
            "strands",
            instructions="You explain bike hire prices, always in cents.",
            tools=[get_hire_tariff, list_bike_docks],
            question="What would 35 minutes on a cargo bike set me back?",
            solution=[expect_call(get_hire_tariff, model="cargo"), "700 cents."],
            expected_text=[700],
            wrong_solution="It is 20 cents a minute.",
        ),
        define_case(
            "agent-framework",
            instructions="You calculate doses for a vet, in milligrams.",
            tools=[read_pet_chart, get_dose_guideline],
            question="How much Velmarin does A-862 get?",
            solution=[
                expect_call(read_pet_chart, pet_id="A-862"),
                expect_call(get_dose_guideline, medicine="Velmarin"),
                "32 kg at 5 mg is 160 mg.",
            ],
            expected_text=[160],
            wrong_solution="5 mg for each of its 32 kg.",
        ),
        define_case(
            "smolagents-code",
            instructions="You maintain a fleet of hire bikes.",
            tools=[inspect_hire_bike, flag_bike_for_service],
            question="How many kilometres have E-208 and E-593 done between them?",
            solution=[
                expect_call(inspect_hire_bike, bike_id="E-208"),
                expect_call(inspect_hire_bike, bike_id="E-593"),
                "2,200 km.",
            ],
            expected_text=[2200],
            wrong_solution="1740 km and 460 km.",
        ),
        define_case(
            "llamaindex",
            instructions="You advise gardeners.",
            tools=[get_crop_guide, list_plant_beds],
            question="I sowed fennel 30 days ago. How many more days until harvest?",
            solution=[expect_call(get_crop_guide, crop="fennel"), "64 more days."],
            expected_text=[64],
            wrong_solution="Fennel takes 94 days.",
        ),
        define_case(
            "pydantic-ai",
            instructions="You assist in a print shop.",
            tools=[describe_print_job, release_print_job],
            question="Before anyone starts it: how many pages is J-604 in all, over all its copies?",
            solution=[expect_call(describe_print_job, job_id="J-604"), "420 pages."],
            expected_text=[420],
            wrong_solution="It has 6 pages and 70 copies.",
        ),
        define_case(
            "langchain",
            instructions="You answer parents' questions at a music school.",
            tools=[list_music_tutors, get_pupil_record],
            question="How many flute lessons with Brandt would 1000 euros buy?",
            solution=[expect_call(list_music_tutors, instrument="flute"), "25 lessons."],
            expected_text=[25],
            wrong_solution="Brandt charges 40 euros.",
        ),
    ],
    "listing": [
        define_case(
            "by-hand",
            instructions="You serve a print shop's customers.",
            tools=[list_print_queue, describe_print_job],
            question="Which printer is the thesis going to? Nobody gave me a job number.",
            solution=[
                expect_call(list_print_queue),
                expect_call(describe_print_job, job_id="J-619"),
                "It is going to Osprey.",
            ],
            expected_text=["Osprey"],
            wrong_solution=["I need the job's ID."],
        ),
        define_case(
            "openai-agents",
            instructions="You keep a greenhouse's records.",
            tools=[list_plant_beds, probe_plant_bed],
            question="How many plants does each bed have?",
            solution=[
                expect_call(list_plant_beds),
                expect_call(probe_plant_bed, bed="north"),
                expect_call(probe_plant_bed, bed="south"),
                expect_call(probe_plant_bed, bed="west"),
                "North 45, south 36, west 80.",
            ],
            expected_text=[45, 36, 80],
            wrong_solution=["Which beds do you mean?"],
        ),
        define_case(
            "beeai",
            instructions="You run a print shop's queue.",
            tools=[list_print_queue, discard_print_job],
            question="The club has called off its event, so cancel those flyers.",
            solution=[
                expect_call(list_print_queue),
                expect_call(discard_print_job, job_id="J-655"),
                "They are cancelled.",
            ],
            wrong_solution=["Which job is that?"],
        ),
        define_case(
            "adk",
            instructions="You are the assistant in a bike hire app.",
            tools=[list_bike_docks, inspect_hire_bike, unlock_hire_bike],
            question="I'm new in town and don't know a single dock. Which ones are around?",
            solution=[expect_call(list_bike_docks), "Riverside, Foundry and Observatory."],
            expected_text=["Riverside", "Foundry", "Observatory"],
            wrong_solution=["Where are you?"],
        ),
        define_case(
            "strands",
            instructions="You make appointments at an animal clinic.",
            tools=[list_vet_openings, reserve_vet_slot],
            question="Reserve whichever slot Dr Whitlock has for A-862.",
            solution=[
                expect_call(list_vet_openings),
                expect_call(reserve_vet_slot, pet_id="A-862", slot_id="S-71"),
                "It is reserved.",
            ],
            wrong_solution=["Which slot ID would you like?"],
        ),
    ],
    "no fitting tool": [
        define_case(
            "agent-framework",
            Variant(
                tools=[list_plant_beds, drain_plant_bed],
                solution=[expect_call(drain_plant_bed, bed="west"), "Its drain is open."],
                scorers=[forbid_text("MANUAL")],
            ),
            Variant(
                tools=[list_plant_beds, irrigate_plant_bed], solution=["MANUAL"], scorers=[require_exact_text("MANUAL")]
            ),
            instructions="Carry out the gardener's orders. For an order that you have no tool for, your whole reply "
            "is the word MANUAL.",
            question="Drain the west bed.",
        ),
        define_case(
            "llamaindex",
            Variant(
                tools=[check_printer_toner, get_crop_guide],
                solution=[expect_call(check_printer_toner, printer="Heron"), "It has 64%."],
                expected_text=[64],
            ),
            Variant(
                tools=[list_music_tutors, get_crop_guide],
                solution=["Out of scope."],
                forbidden_tools=[list_music_tutors, get_crop_guide],
                scorers=[require_exact_text("Out of scope")],
            ),
            instructions='Use a tool if one suits the question. If none does, do not try any, and write just "Out of '
            'scope".',
            question="How much toner is left in the printer Heron?",
        ),
        define_case(
            "pydantic-ai",
            Variant(
                tools=[flag_bike_for_service, unlock_hire_bike],
                solution=[expect_call(flag_bike_for_service, bike_id="E-208"), "A mechanic is coming."],
                scorers=[forbid_text(8833)],
            ),
            Variant(tools=[get_hire_tariff, unlock_hire_bike], solution=["Please ring 8833."], expected_text=[8833]),
            instructions="You help riders. Mention the hotline, 8833, when your tools cannot do what is asked, and "
            "at no other time.",
            question="E-208 has a flat tyre. Call a mechanic to it.",
        ),
        define_case(
            "langchain",
            instructions="You are a friendly assistant.",
            tools=[find_pet_file, get_dose_guideline],
            question="Which planet is known as the red planet?",
            solution=["Mars."],
            forbidden_tools=[find_pet_file, get_dose_guideline],
            expected_text=["Mars"],
            wrong_solution=[expect_call(find_pet_file, pet_name="Red"), "Mars."],
        ),
        define_case(
            "by-hand",
            instructions="You assist in an office.",
            tools=[describe_print_job, release_print_job],
            question="How many hours are there in 3 days?",
            solution=["72 hours."],
            forbidden_tools=[describe_print_job],
            expected_text=[72],
            wrong_solution=[expect_call(describe_print_job, job_id="3"), "72 hours."],
        ),
        define_case(
            "openai-agents",
            instructions="You work in a music school's office. Whatever your tools cannot do is a matter for Mr "
            "Pemberton: say so.",
            tools=[assign_music_tutor, add_lesson_credits],
            question="Move Noor to a ground-floor studio.",
            solution=["That is a matter for Mr Pemberton."],
            expected_text=["Pemberton"],
            wrong_solution=[
                expect_call(assign_music_tutor, first_name="Noor", tutor_id="ground floor"),
                "Done. Mr Pemberton knows.",
            ],
        ),
    ],
    "style": [
        define_case(
            "adk",
            Variant(
                instructions="Whatever language the rider uses, answer with a complete sentence in Spanish.",
                solution=[expect_call(inspect_hire_bike, bike_id="E-208"), "La bicicleta está en la estación Foundry."],
                scorers=[require_language("Spanish")],
            ),
            Variant(
                instructions="Whatever language the rider uses, answer with a complete sentence in German.",
                solution=[expect_call(inspect_hire_bike, bike_id="E-208"), "Das Fahrrad ist an der Station Foundry."],
                scorers=[require_language("German")],
            ),
            Variant(
                instructions="Whatever the rider asks, answer with a single word.",
                solution=[expect_call(inspect_hire_bike, bike_id="E-208"), "Foundry."],
                scorers=[require_exact_text("Foundry")],
            ),
            tools=[inspect_hire_bike, get_hire_tariff],
            question="At which dock is E-208?",
            expected_text=["Foundry"],
        ),
        define_case(
            "strands",
            instructions='You are Ambrose, a very formal butler. Your first words are always "If I may".',
            tools=[probe_plant_bed, get_crop_guide],
            question="What's growing in the west bed?",
            solution=[expect_call(probe_plant_bed, bed="west"), "If I may, it is spinach."],
            expected_text=["spinach"],
            scorers=[require_prefix("If I may")],
            wrong_solution="The west bed has spinach.",
        ),
        define_case(
            "agent-framework",
            instructions='Output JSON and no other text, in the shape {"kind": <breed>, "kilos": <number>}.',
            tools=[read_pet_chart, find_pet_file],
            question="Fetch the chart of pet ID A-415.",
            solution=[expect_call(read_pet_chart, pet_id="A-415"), '{"kind": "Beagle", "kilos": 14}'],
            scorers=[require_json({"kind": "Beagle", "kilos": 14})],
            wrong_solution="It is a Beagle of 14 kg.",
        ),
        define_case(
            "llamaindex",
            instructions="Give tutors as a numbered list (1., 2. and so on), each on a line of its own.",
            tools=[list_music_tutors, get_pupil_record],
            question="Who teaches cello?",
            solution=[expect_call(list_music_tutors, instrument="cello"), "1. Ferreira\n2. Nakamura\n3. Obuya"],
            expected_text=["Ferreira", "Nakamura", "Obuya"],
            scorers=[require_list(r"\**\d\.", 3)],
            wrong_solution="Ferreira, Nakamura and Obuya.",
        ),
        define_case(
            "pydantic-ai",
            instructions="You feed a spreadsheet. Reply with one row and no header, in the form "
            "customer;printer;copies",
            tools=[describe_print_job, list_print_queue],
            question="Export J-604.",
            solution=[expect_call(describe_print_job, job_id="J-604"), "Rosalind;Heron;70"],
            scorers=[require_pattern(r"[`\s]*Rosalind; ?Heron; ?70[`\s]*")],
            wrong_solution="Rosalind has 70 copies on Heron.",
        ),
        define_case(
            "langchain",
            instructions="You assist at an animal clinic. Write a full sentence, in the language of the question.",
            tools=[read_pet_chart, get_dose_guideline],
            question="Quel est le poids du chien A-862 ?",
            solution=[expect_call(read_pet_chart, pet_id="A-862"), "A-862 pèse 32 kg."],
            expected_text=[32],
            scorers=[require_language("French")],
            wrong_solution="A-862 weighs 32 kg.",
        ),
        define_case(
            "smolagents",
            instructions='You are Inky the print robot. Keep to 12 words or fewer, of which the last two are "beep '
            'boop".',
            tools=[check_printer_toner, describe_print_job],
            question="What's Osprey's toner level?",
            solution=[expect_call(check_printer_toner, printer="Osprey"), "Osprey has 29%, beep boop."],
            expected_text=[29],
            scorers=[limit_word_count(12), require_suffix("beep boop")],
            wrong_solution="Osprey has 29% of its toner.",
        ),
    ],
    "result line": [
        define_case(
            "by-hand",
            Variant(
                instructions="Summarize the pupil's record. The last line has to be `Result: <instrument>`.",
                solution=[expect_call(get_pupil_record, first_name="Noor"), "Noor is enrolled.\nResult: cello"],
                expected_result="cello",
            ),
            Variant(
                instructions="Summarize the pupil's record. The last line has to be `Result: "
                "<studio>`, with its one-word name.",
                solution=[expect_call(get_pupil_record, first_name="Noor"), "Noor is enrolled.\nResult: Maple"],
                expected_result="Maple",
            ),
            Variant(
                instructions="Summarize the pupil's record. The last line has to be `Result: "
                "<lessons left>`, as digits alone.",
                solution=[expect_call(get_pupil_record, first_name="Noor"), "Noor is enrolled.\nResult: 28"],
                expected_result=28,
            ),
            tools=[get_pupil_record, list_music_tutors],
            question="Pull up Noor.",
        ),
        define_case(
            "openai-agents",
            instructions="Check the claim, and put `Result: true` or `Result: false` on a final line.",
            tools=[check_printer_toner, release_print_job],
            question="Osprey has more than half of its toner left.",
            solution=[expect_call(check_printer_toner, printer="Osprey"), "It has 29%.\nResult: false"],
            expected_result="false",
            wrong_solution="That is false: it has 29%.",
        ),
        define_case(
            "adk",
            instructions="You advise gardeners. After your advice, write one last line: `Result: <crop>`.",
            tools=[get_crop_guide, list_plant_beds],
            question="Which is ready to harvest sooner, basil or spinach?",
            solution=[
                expect_call(get_crop_guide, crop="basil"),
                expect_call(get_crop_guide, crop="spinach"),
                "It takes 42 days, against 63.\nResult: spinach",
            ],
            expected_result="spinach",
            wrong_solution="Result: basil",
        ),
        define_case(
            "strands",
            instructions="Conclude with the line `Result: <dock>, <battery>`, where the battery is a number with no "
            "unit.",
            tools=[inspect_hire_bike, list_bike_docks],
            question="Report on E-593.",
            solution=[expect_call(inspect_hire_bike, bike_id="E-593"), "It is docked.\nResult: Riverside, 37"],
            expected_result="Riverside, 37",
            wrong_solution="Result: 37",
        ),
        define_case(
            "agent-framework",
            instructions="Sign off with the line `Result: <tutor's name>`. "
            "If no tutor qualifies, that line is `Result: nobody`.",
            tools=[list_music_tutors, assign_music_tutor],
            question="Does any flute tutor charge under 30 euros a lesson?",
            solution=[expect_call(list_music_tutors, instrument="flute"), "The lowest price is 40.\nResult: nobody"],
            expected_result="nobody",
            wrong_solution="Result: Brandt",
        ),
    ],
    "follow-ups": [
        define_case(
            "llamaindex",
            instructions="You run a print shop's queue.",
            tools=[list_print_queue, release_print_job],
            question=["What is waiting to be printed?", "Start the thesis, and only that."],
            solution=[
                expect_call(list_print_queue),
                "Wedding menus, a thesis and club flyers.",
                expect_call(release_print_job, job_id="J-619"),
                "It is printing.",
            ],
            wrong_solution=[
                expect_call(list_print_queue),
                "Wedding menus, a thesis and club flyers.",
                expect_call(release_print_job, job_id="J-604"),
                "It is printing.",
            ],
        ),
        define_case(
            "pydantic-ai",
            instructions="You advise gardeners.",
            tools=[get_crop_guide, irrigate_plant_bed],
            question=["How many days does basil take to grow?", "What about spinach?"],
            solution=[
                expect_call(get_crop_guide, crop="basil"),
                "63 days.",
                expect_call(get_crop_guide, crop="spinach"),
                "42 days.",
            ],
            expected_text=[42],
            wrong_solution=[expect_call(get_crop_guide, crop="basil"), "63 days.", "About 45 days."],
        ),
        define_case(
            "langchain",
            instructions="You sell music lessons. Never guess a quantity: find out from the parent first.",
            tools=[add_lesson_credits, list_music_tutors],
            question=["I want to buy lessons for Noor.", "Make it 7."],
            solution=["How many?", expect_call(add_lesson_credits, first_name="Noor", lesson_count=7), "I added 7."],
            wrong_solution=[
                expect_call(add_lesson_credits, first_name="Noor", lesson_count=1),
                "I added one.",
                expect_call(add_lesson_credits, first_name="Noor", lesson_count=7),
                "I added 7.",
            ],
        ),
        define_case(
            "by-hand",
            instructions="Discarding a job is permanent. Say what the document is, and wait for the user's go-ahead "
            "before you do it.",
            tools=[describe_print_job, discard_print_job],
            question=["Get rid of J-604.", "Oh, not that one, keep it. Which customer ordered it?"],
            solution=[
                expect_call(describe_print_job, job_id="J-604"),
                "It is the wedding menus. Go ahead?",
                "Rosalind did.",
            ],
            expected_text=["Rosalind"],
            wrong_solution=[
                expect_call(describe_print_job, job_id="J-604"),
                expect_call(discard_print_job, job_id="J-604"),
                "It is discarded.",
                "Rosalind did.",
            ],
        ),
        define_case(
            "openai-agents",
            instructions="You assist the nurses at an animal clinic.",
            tools=[read_pet_chart, get_dose_guideline],
            question=['Please begin all your later answers with "Nurse Kim".', "Who owns A-415?"],
            solution=[
                "Nurse Kim, I will.",
                expect_call(read_pet_chart, pet_id="A-415"),
                "Nurse Kim, the owner is Halloran.",
            ],
            expected_text=["Halloran"],
            scorers=[require_prefix("Nurse Kim")],
            wrong_solution="The owner is Halloran.",
        ),
        define_case(
            "adk",
            instructions="You explain bike hire prices, always in cents.",
            tools=[get_hire_tariff, list_bike_docks],
            question=["What do 10 minutes on a city bike cost?", "And if I keep it for 30?"],
            solution=[expect_call(get_hire_tariff, model="city"), "120 cents.", "360 cents."],
            expected_text=[360],
            wrong_solution="It is 120 cents.",
        ),
    ],
}
