orders = LOAD '$DATA/varied/orders.tbl' USING PigStorage('|')
    AS (id:long, customer:int, day:chararray, priority:int, cents:long);
DEFINE Before org.apache.pig.piggybank.evaluation.Over('before:long');
DEFINE Stitch org.apache.pig.piggybank.evaluation.Stitch;
paired = FOREACH (GROUP orders BY customer) {
    sorted = ORDER orders BY id;
    GENERATE FLATTEN(Stitch(sorted, Before(sorted.cents, 'lag', 0, 0, 1, 0L)));
};
changes = FOREACH paired GENERATE id, cents - $5;
STORE changes INTO '$OUT';
